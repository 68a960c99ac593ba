"""What all parts share: world state, geometry, files, the switch, views, scenes and ports."""
