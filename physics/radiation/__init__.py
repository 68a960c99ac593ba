"""Gamma radiation, dose, and the Geiger counter."""
