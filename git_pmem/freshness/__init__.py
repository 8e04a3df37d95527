"""Whether an entry still agrees with the code."""
