"""A live table: its devices, the loop that ticks them, and the report of a run."""
