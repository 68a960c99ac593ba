"""The emulated camera."""
