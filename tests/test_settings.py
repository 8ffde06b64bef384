from pathlib import Path

import pytest

from pixelwright.errors import InvalidSetting
from pixelwright.pixels.size import Size
from pixelwright.settings import Settings, load_settings, parse_settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_dotenv_as_editors_save_it(encoding):
    text = 'PIXOO_SIZE = 32\r\n# note\r\nexport pixoo_output_dir="mes créations"\r\n'
    Path(".env").write_bytes(text.encode(encoding))
    settings = load_settings()
    assert (settings.size, settings.output_dir) == ((32, 32), Path("mes créations").absolute())


def test_the_environment_beats_dotenv_unless_it_is_empty_or_unexpanded(monkeypatch):
    Path(".env").write_text("PIXOO_SIZE=16\nPIXOO_IP=virtual\nMCP_HTTP_PORT=9\n", encoding="utf-8")
    monkeypatch.setenv("PIXOO_SIZE", "32")
    monkeypatch.setenv("PIXOO_IP", "${user_config.ip}")
    monkeypatch.setenv("MCP_HTTP_PORT", "")
    settings = load_settings()
    assert (settings.size, settings.pixoo_ip, settings.http_port) == ((32, 32), "virtual", 9)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PIXOO_SIZE", "48"),
        ("PIXOO_HTML_ENABLED", "maybe"),
        ("PIXOO_IP", "192.168.1.500"),
        ("PIXOO_IP", "my panel"),
        ("PIXOO_PANELS", "desk=a,DESK=b"),
        ("PIXOO_PANELS", "desk=a@20"),
        ("PIXELWRIGHT_TOOLS", "games"),
        ("PIXELWRIGHT_ROOTS", "${workspaceFolder}/games"),
        ("PIXOO_OUTPUT_DIR", "$NOWHERE/out"),
        ("PIXOO_OUTPUT_DIR", "a\0b"),
    ],
)
def test_a_bad_value_names_its_variable(name, value):
    with pytest.raises(InvalidSetting, match=name):
        parse_settings({name: value})


@pytest.mark.parametrize(
    ("given", "host", "port"),
    [
        ("127.0.0.1", "127.0.0.1", None),
        ("HTTP://Pixoo.local/", "pixoo.local", None),
        ("localhost:9000", "localhost", 9000),
        ("::1", "::1", None),
        ("Virtual", "virtual", None),
    ],
)
def test_panel_addresses(given, host, port):
    (panel,) = parse_settings({"PIXOO_IP": given}).panels
    assert (panel.host, panel.port) == (host, port)


def test_the_default_panel_is_pixoo_ip_even_when_it_also_has_a_name():
    panels = parse_settings({"PIXOO_IP": "b", "PIXOO_PANELS": "desk=a, hall = b@16"}).panels
    sizes = [(panel.name, panel.size) for panel in panels]
    assert sizes == [("hall", Size(16, 16)), ("desk", Size(64, 64))]


def test_words_ignore_case_and_have_their_aliases():
    settings = parse_settings(
        {
            "MCP_SESSION_MODE": "Auto",
            "PIXOO_HTML_ENABLED": "OFF",
            "MCP_HTTP_ENDPOINT_PATH": "rpc",
            "PIXELWRIGHT_TOOLS": "Both",
        }
    )
    assert (settings.session_mode, settings.html_enabled) == ("stateful", False)
    assert (settings.http_path, settings.tools) == ("/rpc", ("game", "panel"))


@pytest.mark.parametrize(
    "line",
    ["PIXOO_IP: virtual", "set PIXOO_IP=virtual", '$env:PIXOO_IP="virtual"', 'PIXOO_IP="virtual'],
)
def test_a_dotenv_line_of_ours_that_cannot_be_read_is_named(line):
    Path(".env").write_text(f"OTHER: thing\n\n{line}\nPIXOO_SIZE=32\n", encoding="utf-8")
    with pytest.raises(InvalidSetting, match=r"Line 3 of .*\.env .* PIXOO_IP=value"):
        load_settings()


def test_dotenv_values_as_people_paste_them():
    text = 'PIXOO_IP=“virtual”\nPIXOO_SECRET_A="C:\\new\\table"\nPIXOO_SECRET_B="C:\\\\new"\n'
    Path(".env").write_text(text, encoding="utf-8")
    settings = load_settings()
    assert settings.pixoo_ip == "virtual"
    assert settings.environment["PIXOO_SECRET_A"] == "C:\\new\\table"
    assert settings.environment["PIXOO_SECRET_B"] == "C:\\new"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_other_programs_lines_do_no_harm_even_when_damaged(encoding, caplog):
    text = 'PIXOO_SECRET_A=21°C${B}\nOTHER: thing\nNOTE="two\nPIXOO_IP is unset\nlines"\nMORE=caf'
    Path(".env").write_bytes(text.encode(encoding) + b"\xc3")
    assert load_settings().environment["PIXOO_SECRET_A"] == "21°C${B}"
    assert not caplog.messages


@pytest.mark.parametrize(
    "junk", ["your-value-here", "<a b>", "-1", "${UNSET}/x", "~nobody9/x", "http://["]
)
def test_no_value_of_a_name_that_others_use_stops_start_up(junk):
    names = [field.alias for field in Settings.model_fields.values() if field.alias]
    shared = [name for name in names if not name.startswith("PIXELWRIGHT_")]
    Path(".env").write_text("".join(f"{name}={junk}\n" for name in shared), encoding="utf-8")
    settings = load_settings({"PIXELWRIGHT_TOOLS": "game"})
    assert settings.transport == "stdio"
    assert {"MCP_AUTH_MODE", "STORAGE_PROVIDER_TYPE", "PIXOO_SIZE"} <= settings.problems.keys()


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("A=${OUTER}/${INNER}", "outer/inner"),
        ('A="$OUTER/x"', "outer/x"),
        ("A=${UNSET:-else}", "else"),
        ("A='${OUTER}/x'", "${OUTER}/x"),
        ("A=${UNSET}/x", "${UNSET}/x"),
        ("PIXOO_SECRET_A=${INNER}", "inner"),
        ("PIXOO_SECRET_A=pa$INNER", "pa$INNER"),
    ],
)
def test_dotenv_values_may_refer_to_variables(line, value, monkeypatch):
    monkeypatch.setenv("OUTER", "outer")
    Path(".env").write_text(f"OUTER=loses\nINNER=inner\n{line}\n", encoding="utf-8")
    assert load_settings().environment[line.partition("=")[0]] == value


@pytest.mark.parametrize("variable", ["BASE", "UNSET"])
def test_screens_saved_under_an_unexpanded_name_stay_in_reach(variable):
    folder = Path(f"${{{variable}}}/data")
    (folder / "screens").mkdir(parents=True)
    Path(".env").write_text(f"BASE=b\nSTORAGE_FILESYSTEM_PATH={folder}", encoding="utf-8")
    assert load_settings().storage_path == folder.absolute()


def test_the_file_can_be_another_or_none():
    Path(".env").write_text("PIXOO_SIZE=16", encoding="utf-8")
    Path("mine").write_text("PIXOO_SIZE=32", encoding="utf-8")
    sizes = [load_settings({"PIXELWRIGHT_ENV_FILE": name}).size for name in ("", "mine", "None")]
    assert sizes == [(16, 16), (32, 32), (64, 64)]
    with pytest.raises(InvalidSetting, match=r"PIXELWRIGHT_ENV_FILE: Cannot read .*gone"):
        load_settings({"PIXELWRIGHT_ENV_FILE": "gone"})


def test_an_unreadable_dotenv_holds_up_only_sign_in_and_storage(monkeypatch, caplog):
    def refuse(path):
        raise PermissionError(13, "Permission denied")

    Path(".env").touch()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", refuse)
        settings = load_settings()
    assert list(settings.problems) == ["MCP_AUTH_MODE", "STORAGE_PROVIDER_TYPE"]
    assert "Permission denied" in caplog.text


def test_a_misspelt_name_in_dotenv_is_pointed_out(caplog):
    Path(".env").write_text("PIXO_IP=virtual\nPIXOO_SIZ=32\nMCP_PORT=1\n", encoding="utf-8")
    load_settings()
    assert [each.split()[-1] for each in caplog.messages] == ["PIXOO_IP?", "PIXOO_SIZE?"]


def test_an_address_typed_in_full_width_letters_is_understood():
    assert parse_settings({"PIXOO_IP": "ｖｉｒｔｕａｌ"}).panels[0].virtual
    assert parse_settings({"PIXOO_IP": "１２７．０．０．１"}).panels[0].host == "127.0.0.1"
