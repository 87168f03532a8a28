"""The body that is fitted: its links, their ranges, its markers and its forward kinematics."""
