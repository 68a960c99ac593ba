"""The lattice Boltzmann solver behind live and settled wind."""
