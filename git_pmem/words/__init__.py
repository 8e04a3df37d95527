"""Terms, ranking, and the errors in a command's output. Pure."""
