"""The agent API."""
