"""Judging a memory, a commit or a merge."""
