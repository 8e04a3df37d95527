"""The pure core: text in, values out. Nothing here reads a file, a clock or git."""
