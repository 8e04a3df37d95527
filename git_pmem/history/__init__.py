"""What git and the records of writes know of the memory's past."""
