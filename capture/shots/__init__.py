"""What a camera did, told from its pictures: turns, zooms, travel and cuts."""
