"""Fire, wind, gas and radiation, with their sensors."""
