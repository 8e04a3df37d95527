"""Keeping hosts' rule files in step with the project's constraints."""
