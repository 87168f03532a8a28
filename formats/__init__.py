"""Takes, figures and motions in files. `motions/` and `figure/` read; `bvh`, `x3d`, `glb/` and `joint_table` write."""
