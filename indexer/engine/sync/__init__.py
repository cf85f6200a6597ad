"""Reading, tagging and writing documents, and cleaning up after deleted ones."""
