"""Finds how the camera sees the screen."""
