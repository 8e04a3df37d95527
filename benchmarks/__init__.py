"""Measurements for docs/performance.md and README.md here. Each module runs with `python -m`."""
