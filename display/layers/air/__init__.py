"""What hangs in the air or shines through it."""
