"""The MCP server: a thin face over the toolbox. Nothing else imports `mcp`."""
