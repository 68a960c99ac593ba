"""Contact engines, hazards and their sensors."""
