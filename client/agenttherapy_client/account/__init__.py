"""A run seen from above: its steps, what each added, and how it is put to a reader. It is pure."""
