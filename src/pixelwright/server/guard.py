"""Who may reach the HTTP server: its sign-in settings, and the rule for game tools."""

from pixelwright.errors import InvalidSetting
from pixelwright.hosting.guard import host_of, is_loopback
from pixelwright.settings import Settings


def check_http_settings(settings: Settings) -> None:
    """No default stands in for a bad value here: that of MCP_AUTH_MODE is no sign-in at all."""
    settings.require("MCP_HTTP_", "MCP_ALLOWED_", "MCP_PUBLIC_", "MCP_SESSION_", "MCP_AUTH_MODE")
    if settings.auth_mode == "jwt":
        settings.require("MCP_AUTH_", "MCP_JWT_")
        if not settings.auth_secret or len(settings.auth_secret.get_secret_value()) < 32:
            raise InvalidSetting(
                "MCP_AUTH_MODE=jwt needs MCP_AUTH_SECRET_KEY of 32 characters or more."
            )
    if settings.auth_mode == "oauth":
        settings.require("OAUTH_")
        if not (settings.oauth_issuer and settings.oauth_audience):
            raise InvalidSetting("MCP_AUTH_MODE=oauth needs OAUTH_ISSUER_URL and OAUTH_AUDIENCE.")
    refuse_exposed_games(settings)


def refuse_exposed_games(settings: Settings) -> None:
    """Game tools run code, so without sign-in only this machine's programs may reach them."""
    if not settings.offers("game") or settings.auth_mode != "none":
        return
    exposures = {
        "MCP_HTTP_HOST": not is_loopback(settings.http_host),
        "MCP_PUBLIC_URL": bool(settings.public_url)
        and not is_loopback(host_of(settings.public_url)),
        "MCP_ALLOWED_HOSTS": not all(map(is_loopback, settings.allowed_hosts)),
        "MCP_ALLOWED_ORIGINS": not all(map(is_loopback, map(host_of, settings.allowed_origins))),
    }
    for variable, exposed in exposures.items():
        if exposed:
            raise InvalidSetting(
                f"The game tools run code, and {variable} opens the server beyond this machine "
                "without sign-in.",
                hint="Set MCP_AUTH_MODE to jwt or oauth, or set PIXELWRIGHT_TOOLS=panel.",
            )
