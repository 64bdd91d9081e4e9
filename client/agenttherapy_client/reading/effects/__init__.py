"""What a call does to files, as far as its text shows."""
