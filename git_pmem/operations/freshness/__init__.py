"""Whether an entry still agrees with the code: worked out once, for everything that asks."""
