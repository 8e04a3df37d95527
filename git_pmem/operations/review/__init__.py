"""What is worth a person's look: outdated entries, like ones, and new ones."""
