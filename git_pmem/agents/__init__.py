"""How the memory reaches a model: hooks, the MCP tool, and their set-up in each host."""

TOOL_NAME = "project_memory"
EVENT_TOOL_NAME = "hook_event"
PLUGIN_SCOPE = "plugin"
