"""Fire: burning cells, with their smoke and light."""
