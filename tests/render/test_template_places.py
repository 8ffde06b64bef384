"""Fetched text stays text wherever a page puts it, and what authors write stays theirs."""

import json
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelwright.errors import InvalidTemplate
from pixelwright.progress import Stopped, Work
from pixelwright.render.templates.expand import Templates
from pixelwright.scene.icons.catalog import find_icon
from tests.render.test_templates import NOW, SCHEMA, expand
from tests.scene.drawing import DOT, refused

RULES = "red;background:lime"


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.text = [], {}, ""
        self.feed(markup)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= attributes

    def handle_data(self, data):
        self.text += data


def page(template, value):
    return Page(expand("html", template, {"v": value}))


@pytest.mark.parametrize(
    "template",
    [
        '<p style="color:{{ v }}">',
        "<p title='a>b' STYLE = 'color:{{ v }}'>",
        "<p style=color:{{ v }}>",
        '<!-- <script> --><p style="color:{{ v }}">',
        '<p title="<script>" style="color:{{ v }}">',
        '<p title="' + "x" * 3000 + '"style="color:{{ v }}">',
        '{% if v %}<p style="color:{% else %}<b style="top:{% endif %}{{ v }}">',
        '<h{{ 1 }} style="color:{{ v }}">',
    ],
    ids=lambda template: template[:40],
)
def test_fetched_text_adds_no_css(template):
    assert page(template, RULES).attributes["style"] == r"color:red\00003bbackground\00003alime"
    assert page(template, "rgb(1, 2, 3)").attributes["style"] == "color:rgb(1, 2, 3)"


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"])).map("<i>#%41{}".format))
def test_fetched_text_adds_no_markup_to_a_page_in_a_page(text):
    framed = page('<iframe srcdoc="&lt;b>{{ v }}</b>">', text).attributes["srcdoc"]
    address = page('<iframe src="data:text/html,<b>{{ v }}</b>">', text).attributes["src"]
    for inner in (Page(framed), Page(unquote(address.partition(",")[2].partition("#")[0]))):
        assert (inner.tags, inner.text) == (["b"], text)


def test_a_page_in_a_page_has_places_of_its_own():
    framed = page("""<iframe srcdoc="<p style='{{ v }}'>">""", RULES).attributes["srcdoc"]
    assert ";" not in Page(framed).attributes["style"]


@pytest.mark.parametrize(
    "template",
    ['<iframe src="{{ v }}">', "<a xlink:href=' {{ v }}'>", "<script src={{ v }}></script>"],
)
def test_fetched_text_is_no_address_that_runs(template):
    def address(value):
        return next(iter(page(template, value).attributes.values())).strip()

    for active in ("javascript:f()", " Java\tScript:f()", "data:text/html,<b>", "script:f()"):
        assert address(active) == "about:invalid"
    for inert in ("https://localhost/a:b", "#sun", "a/b:c"):
        assert address(inert) == inert


def test_a_picture_may_be_fetched_and_a_script_address_takes_text():
    assert page('<img src="{{ v }}">', "data:,a").attributes["src"] == "data:,a"
    link = page("""<a href="javascript:f('{{ v }}')">""", "'%27").attributes["href"]
    assert link == r"javascript:f('\u0027\u002527')"


def test_an_authors_own_texts_are_code():
    assert page("""<p style="{{ 'top:0' if v }}">""", 1).attributes["style"] == "top:0"
    loop = (
        '[{% for t in v %}{"text": "{{ t }}{{ \'"\' }}"}{{ ",\n" if not loop.last }}{% endfor %}]'
    )
    looped = expand("elements", loop, {"v": [",\n", "b"]})
    assert json.loads(looped) == [{"text": ',\n"'}, {"text": 'b"'}]
    script = '<script>[{% for n in v %}{{ n }}{{ ", " if not loop.last }}{% endfor %}]'
    assert expand("html", script, {"v": [1, 2]}) == "<script>[1, 2]"


@pytest.mark.parametrize("zone", ["America/Denver", "Pacific/Kiritimati", "Etc/GMT+12"])
@pytest.mark.parametrize("day", ["2031-05-10", "20310510", " 2031-05-10\n"])
def test_a_date_alone_is_that_date_in_any_zone(day, zone):
    template = "{{ (day|as_datetime(zone)).strftime('%d %b %H:%M') }}"
    assert expand("text", template, {"day": day, "zone": zone}) == "10 May 00:00"


@pytest.mark.parametrize(
    "time", [1701011200, "1701011200", "1701011200.5", "1701011200000", 17010112e5]
)
def test_unix_time_as_text_or_milliseconds(time):
    template = "{{ (time|as_datetime('UTC')).strftime('%F %T') }}"
    assert expand("text", template, {"time": time}) == "2023-11-26 15:06:40"


@pytest.mark.parametrize(
    ("arguments", "icon"),
    [
        ("0|weather_icon", "sun"),
        ("'2'|weather_icon", "cloud-sun"),
        ("45.0|weather_icon", "fog"),
        ("63|weather_icon(0)", "rain"),
        ("86|weather_icon", "snow"),
        ("99|weather_icon", "storm"),
        ("1|weather_icon(is_day=false)", "moon"),
        ("'partlycloudy'|weather_icon('below_horizon')", "cloud-moon"),
        ("'clear-night'|weather_icon", "moon"),
        ("'unavailable'|weather_icon", "alert-circle"),
        ("none|weather_icon", "alert-circle"),
    ],
)
def test_weather_icon(arguments, icon):
    assert expand("text", f"{{{{ {arguments} }}}}") == icon


def test_every_condition_has_an_icon():
    named = (
        "clear-night cloudy exceptional fog hail lightning lightning-rainy partlycloudy pouring "
    )
    named += "rainy snowy snowy-rainy sunny windy windy-variant"
    icons = expand("lines", "{{ v|map('weather_icon') }}", {"v": [*range(100), *named.split()]})
    assert "alert-circle" not in icons
    assert all(map(find_icon, icons))


@pytest.mark.parametrize(
    ("element", "null"),
    [
        ({**DOT, "w": "{{ none }}"}, True),
        ({**DOT, "w": "{{ none + 1 }}"}, True),
        ({**DOT, "w": "{{ none|round }}"}, True),
        ({**DOT, "w": "{{ (none|as_datetime).day }}"}, True),
        ({**DOT, "type": "sparkline", "w": 4, "h": 4, "data": "{{ [1, none] }}"}, True),
        (
            {
                **DOT,
                "type": "sparkline",
                "w": 4,
                "h": 4,
                "data": "[{% for n in [1, 2] %}{{ n }} {% endfor %}]",
            },
            False,
        ),
        ({**DOT, "w": "{{ 'wide' }}"}, False),
        ({**DOT, "w": "{{ -5 }}"}, False),
        ({**DOT, "w": "{{ 'a' + 1 }}"}, False),
    ],
)
def test_a_hint_speaks_of_nulls_only_when_one_is_the_cause(element, null):
    assert ("null" in refused(element, data={}).hint) is null


def test_compiled_templates_are_kept_by_size(monkeypatch):
    monkeypatch.setattr("pixelwright.render.templates.expand.COMPILED_BYTES_KEPT", 200_000)
    templates = Templates()
    for number in range(10):
        templates.expand({"text": f"{{{{ {number} }}}}" + "x" * 20_000}, SCHEMA, {}, NOW)
    assert len(templates._compiled.cache) == 2


def test_a_template_is_limited_in_length_and_stops_with_its_call():
    with pytest.raises(InvalidTemplate, match="over 1,000,000 characters"):
        expand("text", "{{ 1 }}" + "x" * 10**6)
    templates, work, arguments = Templates(), Work(), {"text": "{{ 1 }}"}
    assert templates.expand(arguments, SCHEMA, {}, NOW, work.check) == {"text": "1"}
    work.stop()
    with pytest.raises(Stopped):
        templates.expand(arguments, SCHEMA, {}, NOW, work.check)
