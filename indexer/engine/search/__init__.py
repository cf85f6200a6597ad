"""Faceted search over an enrolled index."""
