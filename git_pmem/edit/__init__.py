"""Changing entries and pages."""
