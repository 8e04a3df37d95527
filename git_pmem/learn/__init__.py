"""The brief from which the user's own agent proposes entries."""
