"""One module for each part of the site. Every change goes through an operation."""
