"""What we keep in the engine, each kind with its schema and its version."""
