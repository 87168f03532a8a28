"""Sensors, their files and the network become observations."""
