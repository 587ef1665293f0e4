"""Turns and runs, and the context that each is given."""
