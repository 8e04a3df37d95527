"""The entry and its files. Pure: nothing here reads a file, a clock or git."""
