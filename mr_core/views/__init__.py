"""The world-state generator: what each robot knows of the world."""
