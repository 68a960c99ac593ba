"""The world's step, assembled from a scenario, and each game's rules."""
