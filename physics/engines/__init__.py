"""Contact engines. An engine moves bodies and resolves contacts, and nothing else."""
