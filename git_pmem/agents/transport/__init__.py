"""How an event or a call reaches us: the hook's process, and the MCP server that can spare it.

Every event loads this file, so it imports nothing.
"""
