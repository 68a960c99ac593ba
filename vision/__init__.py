"""Cameras, tag detection and tracking."""
