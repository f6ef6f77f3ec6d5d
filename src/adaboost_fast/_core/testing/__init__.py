"""Python entry points to single components of the core, for unit tests."""
