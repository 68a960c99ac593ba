"""Named fields, and what they do to robots."""
