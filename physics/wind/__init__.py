"""Wind: uniform, solved round the walls, or read from a file."""
