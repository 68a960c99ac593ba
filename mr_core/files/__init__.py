"""The files that people edit: scenarios, rigs and robot profiles."""
