"""Everything that the service answers over HTTP."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from pixelwright.hosting.guard import HEALTH_PATH, Guard
from pixelwright.hosting.listener import health
from pixelwright.service.studio_key import ensure_studio_key
from pixelwright.tools.toolbox import Toolbox
from pixelwright.web.service.webhook import build_webhook
from pixelwright.web.studio.app import build_studio
from pixelwright.web.studio.panels.section import PanelsSection


def build_service_app(toolbox: Toolbox, token: str) -> ASGIApp:
    """`token` opens the webhook, and nothing else."""
    settings = toolbox.settings
    guard = Middleware(Guard, settings.service_host, settings.allowed_hosts, own_pages=True)
    key, panels = ensure_studio_key(), PanelsSection(toolbox, in_service=True)
    # The guard has checked the Host already.
    studio = build_studio([panels], key.secret, knows_host=lambda host: True)
    return Starlette(
        routes=[
            Route(HEALTH_PATH, health),
            Route("/", _point_to_the_page),
            Mount("/api", build_webhook(toolbox, token)),
            Mount(f"/{key.folder}", studio),
        ],
        middleware=[guard],
    )


async def _point_to_the_page(request: Request) -> Response:
    advice = "The page's address has a secret in it. `pixelwright service status` prints it.\n"
    return PlainTextResponse(advice, 401)
