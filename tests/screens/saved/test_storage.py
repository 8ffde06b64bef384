import asyncio
import secrets
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelwright.errors import (
    InvalidArguments,
    InvalidScreen,
    InvalidSetting,
    ScreenNotFound,
    StorageFailed,
)
from pixelwright.screens.saved.format import SavedScreen, screen_name
from pixelwright.screens.saved.store import ScreenStore
from tests.render.web import json_server
from tests.screens.saved.seaweed import SECRET, seaweed
from tests.support import REPO, free_port, settings_for

SAMPLE = REPO / "tests/screens/samples/format-1.json"
KEYS = {"STORAGE_S3_ACCESS_KEY_ID": "id", "STORAGE_S3_SECRET_ACCESS_KEY": "secret"}


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with seaweed(tmp_path_factory.mktemp("seaweed")) as env:
        yield env


@pytest.fixture(params=["in-memory", "filesystem", "s3", "cloudflare-r2"])
def env(request, tmp_path):
    env = {"STORAGE_PROVIDER_TYPE": request.param, "STORAGE_FILESYSTEM_PATH": tmp_path / "store"}
    if request.param in ("s3", "cloudflare-r2"):
        return request.getfixturevalue("s3") | env | {"STORAGE_S3_PREFIX": secrets.token_hex(4)}
    return env


def store_for(env):
    return ScreenStore(settings_for(env))


def screen(name, text="Hi"):
    return SavedScreen(name, "pixoo_display_text", {"text": text})


async def test_save_replace_list_and_delete(env):
    store = store_for(env)
    assert await store.names() == []
    for saved in (screen("b"), screen("a", "old"), screen("a", "Ünï 日本")):
        await store.save(saved)
    assert await store.names() == ["a", "b"]
    assert await store.load(" A ") == screen("a", "Ünï 日本")

    await store.delete("a")
    assert await store.names() == ["b"]
    for use in (store.load, store.delete):
        with pytest.raises(ScreenNotFound, match="`a`"):
            await use("a")


async def test_names_in_any_script_come_back(env):
    store = store_for(env)
    names = sorted(["living room", "天気", "café.v2", "मौसम", "a..b", "x.json", "𠮷" * 20])
    for name in names:
        await store.save(screen(name, name))
    assert await store.names() == names
    assert [await store.load(name) for name in names] == [screen(name, name) for name in names]
    assert (await store.load("CAFE\u0301.V2")).name == "café.v2"


async def test_a_name_cannot_leave_the_store(env, tmp_path):
    store = store_for(env)
    for name in (
        "../x",
        "a/b",
        "a\\b",
        "/x",
        "..",
        ".",
        "",
        "c:x",
        "a\0",
        "%2e%2e",
        "nul",
        "x" * 61,
    ):
        for attempt in (store.save(screen(name)), store.load(name), store.delete(name)):
            with pytest.raises(InvalidArguments):
                await attempt
    assert await store.names() == []
    assert list(tmp_path.iterdir()) == []


async def test_writers_at_once_leave_one_whole_screen(env):
    store = store_for(env)
    versions = [screen("a", letter * 200_000) for letter in "ab"]
    await asyncio.gather(*map(store.save, versions))
    assert await store.load("a") in versions


async def test_screens_outlast_a_restart_except_in_memory(env):
    await store_for(env).save(screen("a"))
    kept = [] if env["STORAGE_PROVIDER_TYPE"] == "in-memory" else ["a"]
    assert await store_for(env).names() == kept


@given(st.text(max_size=70))
def test_an_accepted_name_is_one_file_name_and_its_own_spelling(given_name):
    try:
        name = screen_name(given_name)
    except InvalidArguments:
        return
    assert screen_name(name) == name
    assert Path(name).name == name
    assert len(f"{name}.json".encode()) <= 255


KILLED_WHILE_WRITING = """
import asyncio, os, sys
from pixelwright.screens.saved import SavedScreen
from pixelwright.screens.storage import ScreenStore
from pixelwright.settings import parse_settings

def die_with_half_written(descriptor):
    os.ftruncate(descriptor, 20)
    os.kill(os.getpid(), 9)

os.fsync = die_with_half_written
store = ScreenStore(parse_settings({"STORAGE_FILESYSTEM_PATH": sys.argv[1]}))
asyncio.run(store.save(SavedScreen("a", "pixoo_display_text", {"text": "new"})))
"""


async def test_a_kill_in_the_middle_of_a_write_keeps_the_old_screen(tmp_path):
    store = store_for({"STORAGE_FILESYSTEM_PATH": tmp_path})
    await store.save(screen("a", "old"))
    command = [sys.executable, "-c", KILLED_WHILE_WRITING, str(tmp_path)]
    assert (await asyncio.to_thread(subprocess.run, command)).returncode != 0
    assert len(list((tmp_path / "screens").glob(".*.partial"))) == 1
    assert await store.names() == ["a"]
    assert await store.load("a") == screen("a", "old")


def test_format_1_is_read_and_written_as_frozen():
    saved = SavedScreen.decode("sample", SAMPLE.read_bytes())
    assert saved.arguments["text"] == ["Tromsø", "{{ 6 * 7 }}°"]
    assert saved.encode().decode() == SAMPLE.read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_a_file_copied_in_by_hand_is_a_screen(tmp_path, encoding):
    (tmp_path / "screens").mkdir()
    text = SAMPLE.read_text(encoding="utf-8").replace("\n", "\r\n")
    (tmp_path / "screens" / "My Clock.JSON").write_bytes(text.encode(encoding))
    (tmp_path / "screens" / "notes.txt").touch()
    store = store_for({"STORAGE_FILESYSTEM_PATH": tmp_path})
    assert await store.load("my clock") == SavedScreen.decode("my clock", SAMPLE.read_bytes())
    await store.save(screen("my clock"))
    await store.delete("my clock")
    assert await store.names() == []


@pytest.mark.parametrize(
    ("data", "words"),
    [(b'{"format": 2}', "format 2"), (b"[]", "should be"), (b'{"format": 1', "line 1")],
)
def test_a_damaged_or_newer_screen_says_so(data, words):
    with pytest.raises(InvalidScreen, match=words):
        SavedScreen.decode("a", data)


async def test_storage_that_fails_says_how_without_the_secret(s3, tmp_path):
    (tmp_path / "file").touch()
    cases = {
        "SignatureDoesNotMatch|403": s3 | {"STORAGE_S3_SECRET_ACCESS_KEY": SECRET + "x"},
        "no answer": s3 | {"STORAGE_S3_ENDPOINT": f"http://127.0.0.1:{free_port()}"},
        "Not a directory": {"STORAGE_FILESYSTEM_PATH": tmp_path / "file"},
    }
    for words, env in cases.items():
        with pytest.raises(StorageFailed, match=words) as caught:
            await store_for(env).save(screen("a"))
        assert SECRET not in caught.value.message


async def test_supabase_is_asked_at_its_s3_endpoint_with_the_role_key():
    with json_server() as web:
        env = {
            "STORAGE_PROVIDER_TYPE": "supabase",
            "SUPABASE_URL": web.url,
            "SUPABASE_SERVICE_ROLE_KEY": "role",
        }
        with pytest.raises(InvalidSetting, match="SUPABASE_ANON_KEY"):
            store_for(env)
        web.body = SAMPLE.read_bytes()
        loaded = await store_for(env | {"SUPABASE_ANON_KEY": "anon"}).load("a")
    assert loaded.tool == "pixoo_display_text"
    assert web.last_path == "/storage/v1/s3/pixelwright/screens/a.json"
    assert web.last_headers["x-amz-security-token"] == "role"


@pytest.mark.parametrize(("alias", "meant"), [("FS", "filesystem"), ("mem", "in-memory")])
def test_aliases(alias, meant):
    assert settings_for({"STORAGE_PROVIDER_TYPE": alias}).storage == meant


@pytest.mark.parametrize(
    ("provider", "more", "words"),
    [
        ("floppy", {}, "STORAGE_PROVIDER_TYPE"),
        ("cloudflare-kv", {}, "cloudflare-r2"),
        ("cloudflare-d1", {}, "cloudflare-r2"),
        ("s3", {}, "STORAGE_S3_ACCESS_KEY_ID"),
        ("s3", KEYS | {"STORAGE_S3_ENDPOINT": "nowhere"}, "STORAGE_S3_ENDPOINT"),
        ("s3", KEYS | {"STORAGE_S3_PREFIX": "a/../b"}, "STORAGE_S3_PREFIX"),
        ("cloudflare-r2", KEYS, "STORAGE_S3_ENDPOINT"),
        ("supabase", {}, "SUPABASE_URL and SUPABASE_SERVICE_ROLE_KEY"),
    ],
)
def test_a_bad_setting_stops_start_up(provider, more, words):
    with pytest.raises(InvalidSetting, match=words):
        settings_for({"STORAGE_PROVIDER_TYPE": provider, **more})
