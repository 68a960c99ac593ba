"""Walls and convex bodies: the one geometry that engines, sight and hazards all read."""
