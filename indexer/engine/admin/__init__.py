"""What an operator does: setup, checks, status, curation and removal."""
