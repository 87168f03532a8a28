"""Files of a sensor's or a tracker's points."""
