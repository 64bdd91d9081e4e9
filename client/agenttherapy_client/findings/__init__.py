"""What a run shows for certain. It is pure, and the server uses it too."""
