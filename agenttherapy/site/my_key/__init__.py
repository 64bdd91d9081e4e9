"""A key holder's own pages."""
