"""Private servers and sample text, for the demo and the tests."""
