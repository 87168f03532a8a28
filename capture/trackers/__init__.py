"""Bodies, hands and faces in pictures."""
