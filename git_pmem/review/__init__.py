"""What is worth a person's look, and what they decide about it."""
