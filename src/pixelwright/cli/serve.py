"""`pixelwright serve`"""

import os


def serve(*, stdio: bool = False) -> None:
    """Run the MCP server: on stdio, or on HTTP when MCP_TRANSPORT_TYPE=http.

    Parameters
    ----------
    stdio
        Serve on stdio, whatever MCP_TRANSPORT_TYPE says.
    """
    from pixelwright.settings import load_settings

    name = "MCP_TRANSPORT_TYPE"
    settings = load_settings({name: "stdio"} if stdio else {})
    # An unknown transport in .env is another program's. In the environment it is a slip.
    if name in os.environ and os.environ[name] == settings.environment.get(name):
        settings.require(name)

    from pixelwright.server.lifetime import serve as run_server

    run_server(settings)
