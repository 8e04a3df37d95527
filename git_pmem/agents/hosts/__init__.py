"""Wiring git pmem into each agent host, with all else in its files left as found."""
