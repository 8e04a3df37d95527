"""The memory in a browser: server-rendered pages, with no script and nothing from the network."""
