"""`pixelwright panel discover`"""

from pixelwright.cli.options import JsonFlag


def discover(
    *, subnet: str | None = None, timeout_ms: int | None = None, json: JsonFlag = False
) -> None:
    """Find the panels on this network, by asking Divoom's cloud.

    Parameters
    ----------
    subnet
        Ask each address of this network instead, such as 192.168.1.0/24.
    timeout_ms
        How long to wait, 1000 to 30000. Default 5000.
    """
    from pixelwright.cli.invoke import command_settings, invoke

    arguments = {"subnet": subnet, "timeoutMs": timeout_ms}
    invoke(command_settings("panel"), "pixoo_discover_devices", arguments, json=json)
