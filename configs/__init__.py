"""Shipped scenarios, rigs and robot profiles."""
