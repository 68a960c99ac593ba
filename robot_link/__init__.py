"""Wheel commands as bytes on a wire."""
