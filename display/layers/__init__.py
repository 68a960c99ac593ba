"""The parts of the picture, one subject each."""
