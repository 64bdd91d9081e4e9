"""The commands that check the work: which they are, how they ended, and what is kept of them."""
