"""The parts of `Memory` that are its attributes, such as `memory.review`."""
