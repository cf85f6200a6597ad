"""The measures of both papers, and reports."""
