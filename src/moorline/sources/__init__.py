"""Each kind of input, turned into declarations for the engine. Pure."""
