"""Built-in agents. They know only what a user's agent can: their views."""
