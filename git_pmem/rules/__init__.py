"""What may not stand in a memory or in the code. Pure."""
