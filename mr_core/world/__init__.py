"""The batched world state, what may change it, and its random streams."""
