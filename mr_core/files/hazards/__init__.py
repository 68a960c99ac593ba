"""The parts of a scenario file that describe hazards and their sensors."""
