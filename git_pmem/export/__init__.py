"""Constraints as hosts' rule files."""
