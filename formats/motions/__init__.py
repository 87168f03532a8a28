"""What the readers of motion files share: a file's own clip, and the way from that to an H-Anim motion."""
