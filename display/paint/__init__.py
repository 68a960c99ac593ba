"""Drawing tools that know nothing of scenes."""
