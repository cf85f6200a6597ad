"""Boilerplate: the sentences and lines that many documents repeat, and that describe none."""
