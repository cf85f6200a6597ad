"""The connection to the engine, and how its replies are read."""
