"""`Observation`s become `Pose`s, and a pose moves onto another figure. No I/O, threads or clocks."""
