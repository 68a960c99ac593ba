"""From a command to a moved robot: the switch, its filter and the drive model."""
