"""The steps that take markup and other furniture out of a text. Each edits a Draft."""
