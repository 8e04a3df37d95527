"""Reading, searching and recalling what is there now."""
