"""The ways to rank a document's phrases: one file for each value of --method."""
