"""Wires the parts together: the command line, the live run and the rigs."""
