"""`pixelwright serve`"""


def serve() -> None:
    """Run the MCP server: on stdio, or on HTTP when MCP_TRANSPORT_TYPE=http."""
    from pixelwright.settings import load_settings

    settings = load_settings()

    from pixelwright.server.lifetime import serve as run_server

    run_server(settings)
