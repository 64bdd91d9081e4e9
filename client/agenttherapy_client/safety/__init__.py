"""What may be said to an agent. It is pure, and the server uses it too."""
