"""The one pipeline that tags files and indices, and Tagger."""
