"""`pyxel_info`"""

import platform

from pixelwright.game.contract.results import Observed
from pixelwright.game.installation import bundled_apps, bundled_examples, pyxel_version, stubs_path
from pixelwright.models import Request, Result
from pixelwright.tools.declaration import Call, Reply, Tool
from pixelwright.tools.game.resources import RESOURCES_BY_KEY
from pixelwright.version import __version__


class InfoRequest(Request):
    pass


class Example(Result):
    name: str
    path: str
    description: str | None


class InfoResult(Observed):
    # Pixelwright's version, under the name that pyxel-mcp's callers read.
    pyxel_mcp_version: str
    pyxel_version: str
    python_version: str
    stubs_path: str
    examples: list[Example]
    apps: list[str]
    resources: dict[str, str]


async def pyxel_info(request: InfoRequest, call: Call) -> Reply[InfoResult]:
    pyxel, python = pyxel_version(), platform.python_version()
    result = InfoResult(
        summary=f"Pyxel {pyxel} on Python {python}; its whole API is in the file `stubs_path`.",
        pyxel_mcp_version=__version__,
        pyxel_version=pyxel,
        python_version=python,
        stubs_path=str(stubs_path()),
        examples=[
            Example(name=game.name, path=str(game.path), description=game.description())
            for game in bundled_examples()
        ],
        apps=[str(app) for app in bundled_apps()],
        resources={key: resource.uri for key, resource in RESOURCES_BY_KEY.items()},
    )
    return Reply.of_json(result)


PYXEL_INFO = Tool(
    name="pyxel_info",
    title="Describe the installed Pyxel",
    description="Pyxel's version, and the paths of its API stubs, examples and bundled games.",
    request=InfoRequest,
    result=InfoResult,
    handler=pyxel_info,
    read_only=True,
)
