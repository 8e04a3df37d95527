"""Constraints in the form of other programs' rule files."""
