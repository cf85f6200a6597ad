"""A user's indices: what they are, whether they are safe to write, and what changed in them."""
