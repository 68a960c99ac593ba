"""Wind from the files of other programs."""
