"""Setting up a clone, its settings, and finding what is broken."""
