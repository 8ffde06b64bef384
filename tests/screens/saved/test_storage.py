import asyncio
import errno
import json
import os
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
from pixelwright.screens.saved import cloudflare
from pixelwright.screens.saved.format import SavedScreen, screen_name
from pixelwright.screens.saved.store import ScreenStore
from tests.render.web import json_server
from tests.screens.saved.cloudflare_front import TOKEN, cloudflare_front
from tests.screens.saved.seaweed import SECRET, seaweed
from tests.support import REPO, connect, error_of, fields_of, free_port, settings_for

SAMPLE = REPO / "tests/screens/samples/format-1.json"
OVER_REST = ["cloudflare-kv", "cloudflare-d1"]
KEYS = {"STORAGE_S3_ACCESS_KEY_ID": "id", "STORAGE_S3_SECRET_ACCESS_KEY": "secret"}


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with seaweed(tmp_path_factory.mktemp("seaweed")) as env:
        yield env


@pytest.fixture(scope="module")
def miniflare():
    with cloudflare_front() as front:
        yield front


@pytest.fixture
def front(miniflare, monkeypatch):
    """Empty. Every read reaches it, and nothing waits."""
    miniflare.reset()
    monkeypatch.setattr(cloudflare, "KV_SECONDS_BETWEEN_WRITES", 0)
    monkeypatch.setattr(cloudflare, "KV_SECONDS_TO_SPREAD", 0)
    return miniflare


@pytest.fixture(params=["in-memory", "filesystem", "s3", "cloudflare-r2", *OVER_REST])
def env(request, tmp_path):
    env = {"STORAGE_PROVIDER_TYPE": request.param, "STORAGE_FILESYSTEM_PATH": tmp_path / "store"}
    if request.param in ("s3", "cloudflare-r2"):
        return request.getfixturevalue("s3") | env | {"STORAGE_S3_PREFIX": secrets.token_hex(4)}
    if request.param in OVER_REST:
        return request.getfixturevalue("front").env | env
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
from pixelwright.screens.saved.format import SavedScreen
from pixelwright.screens.saved.store import ScreenStore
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
        (
            "cloudflare-kv",
            {},
            "_API_TOKEN and CLOUDFLARE_ACCOUNT_ID and CLOUDFLARE_KV_NAMESPACE_ID",
        ),
        ("cloudflare-d1", {"CLOUDFLARE_D1_DATABASE_ID": "../x"}, "CLOUDFLARE_D1_DATABASE_ID: "),
        ("cloudflare-d1", {"CLOUDFLARE_API_TOKEN": "a\nb"}, "one line"),
        ("filesystem", {"STORAGE_FILESYSTEM_PATH": "${BASE}/x"}, r"\{BASE\} was not replaced"),
        ("s3", KEYS | {"STORAGE_S3_BUCKET": "<your bucket>"}, "STORAGE_S3_BUCKET"),
        ("supabase", {"SUPABASE_SERVICE_ROLE_KEY": "sb_secret_abc"}, "sb_secret_…` .* not a JWT"),
        ("s3", {}, "STORAGE_S3_ACCESS_KEY_ID"),
        ("s3", KEYS | {"STORAGE_S3_ENDPOINT": "nowhere"}, "STORAGE_S3_ENDPOINT"),
        ("s3", KEYS | {"STORAGE_S3_PREFIX": "a/../b"}, "STORAGE_S3_PREFIX"),
        ("cloudflare-r2", KEYS, "STORAGE_S3_ENDPOINT"),
        ("supabase", {}, "SUPABASE_URL and SUPABASE_SERVICE_ROLE_KEY"),
    ],
)
def test_a_bad_setting_never_falls_back_to_another_store(provider, more, words):
    settings = settings_for({"STORAGE_PROVIDER_TYPE": provider, **more})
    with pytest.raises(InvalidSetting, match=words):
        ScreenStore(settings)


async def test_the_settings_of_other_stores_do_no_harm(tmp_path):
    others = {"SUPABASE_URL": "your-url", "STORAGE_S3_BUCKET": "<b>", "CLOUDFLARE_ACCOUNT_ID": "?"}
    assert await store_for({"STORAGE_FILESYSTEM_PATH": tmp_path, **others}).names() == []


async def test_a_full_disk_is_named_and_keeps_the_old_screen(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    store = store_for({"STORAGE_FILESYSTEM_PATH": tmp_path})
    await store.save(screen("a", "old"))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StorageFailed, match="No space left") as caught:
        await store.save(screen("a", "new"))
    assert "Free some space" in caught.value.hint
    assert await store.load("a") == screen("a", "old")
    assert os.listdir(tmp_path / "screens") == ["a.json"]


@pytest.mark.parametrize(
    ("provider", "fits", "too_many", "limit"),
    [("cloudflare-kv", 3_000_000, 2**24, "16 MiB"), ("cloudflare-d1", 999_900, 10**6, "2 MB")],
)
async def test_a_screen_too_large_leaves_the_old_one(front, provider, fits, too_many, limit):
    store = store_for({**front.env, "STORAGE_PROVIDER_TYPE": provider})
    await store.save(screen("a", "é" * fits))
    with pytest.raises(InvalidArguments, match=limit):
        await store.save(screen("a", "é" * too_many))
    assert await store.load("a") == screen("a", "é" * fits)


THROTTLED = json.dumps({"success": False, "errors": [{"code": 971, "message": "Slow down"}]})
FAULTS = {
    "rate limit is reached": {"status": 429, "body": THROTTLED, "headers": {"retry-after": "60"}},
    "out of service (HTTP 503)": {"status": 503, "body": "<html>Unavailable"},
    "does not report success": {"status": 200, "body": "<html>Sign in to this network"},
}


@pytest.mark.parametrize("provider", OVER_REST)
async def test_a_rate_limit_or_an_outage_is_named_and_loses_nothing(front, provider):
    async with connect({**front.env, "STORAGE_PROVIDER_TYPE": provider}) as client:

        async def save(text):
            arguments = {"text": text, "push": False, "saveAs": "a"}
            return await client.call_tool("pixoo_display_text", arguments)

        front.rules(fault={"status": 500, "times": 1})
        assert fields_of(await save("old"))["savedAs"] == "a"
        for words, fault in FAULTS.items():
            front.rules(fault={**fault, "times": 9})
            error = error_of(await save("new"))
            assert words in error["message"]
            assert error["data"]["reason"] == "storage_failed"
            assert error["data"]["retryable"] == (fault["status"] != 200)
        front.rules(fault=None)
        show = {"action": "show", "name": "a", "push": False}
        shown = fields_of(await client.call_tool("pixoo_playlist", show))
    assert shown["arguments"]["text"] == "old"


@pytest.mark.parametrize("provider", OVER_REST)
async def test_a_store_out_of_reach_never_looks_empty(front, provider, monkeypatch):
    # The client would prefer this to the token.
    monkeypatch.setenv("CLOUDFLARE_EMAIL", "someone@example.org")
    cases = {
        "no answer": {"CLOUDFLARE_BASE_URL": f"http://127.0.0.1:{free_port()}"},
        "HTTP 401": {"CLOUDFLARE_API_TOKEN": TOKEN + "x"},
        "HTTP 404": {"CLOUDFLARE_KV_NAMESPACE_ID": "b", "CLOUDFLARE_D1_DATABASE_ID": "b"},
    }
    for words, wrong in cases.items():
        store = store_for({**front.env, "STORAGE_PROVIDER_TYPE": provider, **wrong})
        for attempt in (store.names, lambda store=store: store.load("a")):
            with pytest.raises(StorageFailed, match=words) as caught:
                await attempt()
            assert TOKEN not in caught.value.message


async def test_kv_spaces_its_writes_to_a_key_and_sees_them_before_they_spread(miniflare):
    miniflare.reset()
    miniflare.rules(secondsBetweenWrites=1, stale=True)
    env = {**miniflare.env, "STORAGE_PROVIDER_TYPE": "cloudflare-kv"}
    store = store_for(env)
    for saved in (screen("a", "old"), screen("b"), screen("a", "new")):
        await store.save(saved)
    assert (await store.names(), await store.load("a")) == (["a", "b"], screen("a", "new"))
    await store.delete("b")
    assert (await store.names(), await store_for(env).names()) == (["a"], [])
    miniflare.rules(stale=False)
    assert await store_for(env).load("a") == screen("a", "new")
