"""The Panels page over real tools, and reading its LEDs."""

from contextlib import aclosing, asynccontextmanager
from unittest.mock import patch

from pixelwright.panel.registry import Panels
from pixelwright.services import Services
from pixelwright.tools.toolbox import Toolbox
from pixelwright.web.studio.listener import StudioListener
from pixelwright.web.studio.panels.section import PanelsSection
from tests.emulated import QUICK
from tests.support import settings_for

MARKUP = "<img src=x onerror=alert(1)>"
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
_LED_IS = """([view, x, y, width, height, wanted]) => {
  const dots = view.querySelector(".dots");
  const pitch = dots.width / width;
  const middle = (led) => Math.floor((led + 0.5) * pitch);
  const rgb = [...dots.getContext("2d").getImageData(middle(x), middle(y), 1, 1).data.slice(0, 3)];
  const isLit = (level) => level > 120;
  return dots.height === height * pitch && rgb.map(isLit).join() === wanted.map(isLit).join();
}"""


@asynccontextmanager
async def toolbox_for(env):
    settings = settings_for({"STORAGE_FILESYSTEM_PATH": "store", **env})
    async with Toolbox(settings, Services(settings, panels=Panels(settings, QUICK))) as toolbox:
        yield toolbox


@asynccontextmanager
async def panels_studio(toolbox, *address, in_service=False):
    """`address` is a port and a secret."""
    section = PanelsSection(toolbox, in_service=in_service)
    with patch("pixelwright.web.studio.panels.section._SECONDS_BETWEEN_LISTINGS", 0.2):
        async with aclosing(StudioListener([section], *address)) as studio:
            yield studio


@asynccontextmanager
async def panels_page(pages, toolbox, place="", **options):
    """The page is closed before its server, so that it logs no lost connection."""
    async with panels_studio(toolbox) as studio:
        page = await pages.open(studio.url(f"panels/{place}"), **options)
        try:
            yield page
        finally:
            await page.context.close()


async def save_color(toolbox, name, color, **fields):
    arguments = {"background": color, "elements": [], "saveAs": name, "push": False}
    await toolbox.call("pixoo_compose_scene", arguments | fields)


async def expect_led(view, color, size, at=(0, 0)):
    """Wait until that LED of a view has that pure colour, and the view has that shape."""
    await view.scroll_into_view_if_needed()
    arguments = [await view.element_handle(), *at, *size, list(color)]
    await view.page.wait_for_function(_LED_IS, arg=arguments, polling=50)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)
