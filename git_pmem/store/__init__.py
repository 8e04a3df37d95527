"""Layers, their settings, and the one gate that every write passes."""
