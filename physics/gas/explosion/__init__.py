"""Flammable gas that explodes."""
