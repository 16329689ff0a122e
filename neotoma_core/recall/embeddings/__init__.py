"""Matching by meaning: a local ONNX model, and the vectors that it makes of entities and of words."""
