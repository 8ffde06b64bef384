"""Everything that the service answers over HTTP."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from pixelwright.hosting.guard import HEALTH_PATH, Guard
from pixelwright.hosting.listener import health
from pixelwright.tools.toolbox import Toolbox
from pixelwright.web.service.webhook import build_webhook


def build_service_app(toolbox: Toolbox, token: str) -> ASGIApp:
    """`token` opens the webhook, and nothing else."""
    settings = toolbox.settings
    guard = Middleware(Guard, settings.service_host, settings.allowed_hosts, own_pages=True)
    return Starlette(
        routes=[Route(HEALTH_PATH, health), Mount("/api", build_webhook(toolbox, token))],
        middleware=[guard],
    )
