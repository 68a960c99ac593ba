"""What the hazards share: sources, sensor mounts and pictures."""
