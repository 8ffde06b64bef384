"""The manual is true: its examples run, its links resolve, its generated parts are current."""

import json
import re
import shlex
import subprocess
import sys
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path

import pytest

from pixelwright.cli.app import app
from pixelwright.html.find_browser import find_browser
from scripts.make_reference import generated_files
from tests.support import REPO, connect, environment, fields_of, require, settings_for, text_of

PAGES = [REPO / "README.md", *sorted((REPO / "docs").glob("*.md"))]
EXAMPLES = Path(find_spec("pyxel").origin).parent / "examples"


def blocks(page, opening):
    """(the rest of the opening line, body) of each fenced block that opens so."""
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{opening}(.*?)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def pages_with(opening):
    having = [page for page in PAGES if blocks(page, opening)]
    return pytest.mark.parametrize("page", having, ids=lambda page: page.name)


@pages_with("json tool=")
async def test_tool_calls_succeed(page, tmp_path):
    places = {"$EXAMPLES": EXAMPLES, "$REPO": REPO, "$TMP": tmp_path}
    env = {"PIXOO_IP": "virtual", "STORAGE_FILESYSTEM_PATH": tmp_path / "screens"}
    async with connect(env) as client:
        for tool, body in blocks(page, "json tool="):
            if tool == "pixoo_render_html":
                require(find_browser(settings_for()), "no Chromium is installed")
            for name, place in places.items():
                body = body.replace(name, json.dumps(str(place))[1:-1])
            arguments = json.loads(body)
            # The README's level cannot be finished, so its search would use any budget up.
            winnable = arguments.get("args") != ["wide"]
            if tool == "explore":
                arguments |= {"budget": 200_000 if winnable else 1500, "seconds": 600}
            result = await client.call_tool(tool, arguments)
            fields = fields_of(result)
            assert fields.get("ok", True), text_of(result)
            assert fields.get("found", True) == winnable, text_of(result)
            if "game" in fields:
                places["$GAME"] = fields["game"]


@pages_with("python example")
def test_python_examples_run(page):
    for _, body in blocks(page, "python example"):
        command = [sys.executable, "-c", body]
        ran = subprocess.run(command, env=environment(), capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr


@pages_with("sh")
def test_commands_parse(page):
    for _, body in blocks(page, "sh"):
        for line in re.findall(r"(?:^| )pixelwright (\S.*)", body.replace("\\\n", " "), re.M):
            words = takewhile(lambda word: word[0] not in "|>&", shlex.split(line, comments=True))
            app.parse_args(list(words), exit_on_error=False)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_generated_files_are_current():
    files = generated_files().items()
    stale = [path.name for path, text in files if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run: python -m scripts.make_reference"
