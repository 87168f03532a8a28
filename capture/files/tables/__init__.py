"""Tables of joints with their columns in any order."""
