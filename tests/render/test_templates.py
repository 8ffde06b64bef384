import html
import json
import tracemalloc
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelwright.errors import InvalidTemplate
from pixelwright.render.templates.expand import Templates

NOW = datetime(2030, 3, 4, 5, 6, 7, tzinfo=timezone(timedelta(hours=1)))
TEXT, NUMBER = {"type": "string"}, {"type": "number"}
SCHEMA = {
    "type": "object",
    "properties": {
        "text": TEXT,
        "html": TEXT,
        "number": NUMBER,
        "lines": {"type": "array", "items": TEXT},
        "elements": {"type": "array", "items": {"type": "object", "properties": {"text": TEXT}}},
    },
}
DATA = {
    "w": {
        "temp": 21.5,
        "city": "Oslo",
        "none": None,
        "items": [3, 1, 2],
        "hours": [{"t": 1, "rain": True}, {"t": 4, "rain": False}],
    }
}
TEMPLATES = Templates()


def expand(key, template, data=DATA):
    return TEMPLATES.expand({key: template}, SCHEMA, data, NOW)[key]


@pytest.mark.parametrize(
    ("key", "template", "expected"),
    [
        ("text", "{{ w.temp }}", "21.5"),
        ("text", "{{ w.temp|round|int }}° in {{ w.city|upper }}", "22° in OSLO"),
        ("text", "{{ 21.46|round }} {{ 20.5|round }} {{ -0.4|round }}", "21 21 0"),
        ("text", "{{ '231.46'|round(1) }} {{ 1251|round(-2) }}", "231.5 1300"),
        ("text", "{{ 1.01|round(1, 'ceil') }} {{ 1.9|round(method='floor') }}", "1.1 1"),
        ("text", "{{ w.none }}", ""),
        ("text", "{{ w.gone|default('--') }}", "--"),
        ("text", "{{ w.gone is defined }}", "false"),
        ("text", "{{ w.get('gone', 1) }} ", "1 "),
        ("text", "{{ now.strftime('%H:%M') }}", "05:06"),
        ("text", "{{ now().hour }}", "5"),
        ("text", "{{ (now + timedelta(days=1)).strftime('%-d') }}", "5"),
        ("text", "{{ (now|as_datetime('Asia/Tokyo')).hour }}", "13"),
        ("text", "{{ ('2030-03-14T05:06:07+01:00'|as_datetime - now).days }}", "10"),
        ("text", "{{ (0|as_datetime('UTC')).year }}", "1970"),
        ("text", "{{ '%5.1f%%'|format(w.temp) }}|{{ '%02d' % 7 }}", " 21.5%|07"),
        ("text", "{{ '{:,} of 2000'.format(1234) }}", "1,234 of 2000"),
        ("text", "{% if w.temp > 20 %}warm{% else %}cold{% endif %}", "warm"),
        (
            "text",
            "{% for h in w.hours if h.t %}{{ loop.index }}={{ h.t }} {% endfor %}",
            "1=1 2=4 ",
        ),
        ("text", "{% for k, v in w.hours[0].items() %}{{ k }}{% endfor %}", "train"),
        ("text", "{{ w.city.replace('O', 'o')[:2] ~ '!' }}", "os!"),
        ("text", "{% raw %}{{ x }}{% endraw %}", "{{ x }}"),
        (
            "text",
            "{% set n = namespace(t=0) %}{% for i in w.items %}{% set n.t = n.t + i %}"
            "{% endfor %}{{ n.t }}",
            "6",
        ),
        ("number", "{{ w.temp * 2 }}", 43.0),
        ("number", "{% set half = w.temp / 2 %}\n{{ half|int }}\n", 10),
        ("number", "{{ w.hours|selectattr('rain')|length }}", 1),
        ("other", "{{ w.items|sort }}", [1, 2, 3]),
        ("other", "{{ w.hours|map(attribute='t') }}", [1, 4]),
        ("other", "{{ range(3) }}", [0, 1, 2]),
        ("lines", "{{ w.items[1:] }}", ["1", "2"]),
        ("lines", ["{{ w.temp }}", "plain"], ["21.5", "plain"]),
        (
            "html",
            "<style>@media x{#a{top:0}}</style>{{ 1 }}",
            "<style>@media x{#a{top:0}}</style>1",
        ),
        ("html", "<style>a{color:{{ '#f00' }}}</style>", "<style>a{color:#f00}</style>"),
        (
            "html",
            "<script>f({{ w.items }}, {{ w.temp }})</script>",
            "<script>f([3, 1, 2], 21.5)</script>",
        ),
    ],
)
def test_what_people_write(key, template, expected):
    result = expand(key, template)
    assert (result, type(result)) == (expected, type(expected))


def test_a_fetched_template_is_not_expanded():
    data = {"v": "{{ 7 * 7 }}", "all": ["{% if x %}"]}
    assert expand("text", "{{ v }}", data) == "{{ 7 * 7 }}"
    assert expand("lines", "{{ all }}", data) == ["{% if x %}"]


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"])))
def test_fetched_text_reads_the_same_in_every_place_and_leaves_none(text):
    data = {"v": text}
    markup = expand("html", "{{ v }}", data)
    assert html.unescape(markup) == text
    assert not set(markup) & set("<>\"' =`")

    script = expand("html", '<SCRIPT>"{{ v }}"', data).removeprefix("<SCRIPT>")
    assert json.loads(script) == text
    assert not set(script[1:-1]) & set("<\"'`$()")
    assert json.loads(expand("html", "<script>{{ v|tojson }}", data)[8:]) == text

    assert expand("elements", '[{"text": "{{ v }}"}]', data) == [{"text": text}]
    looped = expand("elements", '[{% for i in [1] %}{"text": "{{ v }}"}{% endfor %}]', data)
    assert json.loads(looped) == [{"text": text}]


def test_each_part_of_a_page_has_its_own_escaping():
    page = "<script>'{{ v }}'</script>{{ v }}<a onclick=\"f('{{ v }}')\"><style>{{ v }}</style>"
    assert expand("html", page, {"v": "';}"}) == (
        "<script>'\\u0027\\u003b\\u007d'</script>&#39;&#59;&#125;"
        "<a onclick=\"f('&#92;u0027&#92;u003b&#92;u007d')\">"
        "<style>\\000027\\00003b\\00007d</style>"
    )


@pytest.mark.parametrize(
    "template",
    [
        "{{ w.__class__ }}",
        "{{ ''.__class__.__mro__ }}",
        "{{ w['__class__'] }}",
        "{{ '{0.__class__}'.format(w) }}",
        "{{ [w]|map(attribute='__class__') }}",
        "{{ w|attr('keys') }}",
        "{{ range.__globals__ }}",
        "{{ self }}",
        "{{ self._TemplateReference__context }}",
        "{{ lipsum.__globals__ }}",
        "{{ now.tzinfo.utcoffset }}",
        "{{ w.city.upper }}",
        "{{ w.city.encode() }}",
        "{{ w.items.append(1) }}",
        "{{ w.city|safe }}",
        "{% include 'x' %}",
        "{% autoescape false %}x{% endautoescape %}",
        "{% macro m() %}{{ m() }}{% endmacro %}",
    ],
)
def test_python_is_out_of_reach(template):
    with pytest.raises(InvalidTemplate):
        expand("text", template)
    assert DATA["w"]["items"] == [3, 1, 2]


DOUBLING = (
    "{%% set n = namespace(v=%s) %%}{%% for i in range(99) %%}{%% set n.v = %s %%}{%% endfor %%}"
)


@pytest.mark.parametrize(
    "template",
    [
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
        "{% for a in range(99999) %}" + "x" * 9999 + "{% endfor %}",
        "{% for a in [1] recursive %}{{ loop([1, 1]) }}{% endfor %}",
        "{{ range(10**9) }}",
        "{{ 'x' * 10**9 }}",
        "{{ 10**8 * [1] }}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ 'x'|center(10**9) }}",
        "{{ 'x'.zfill(10**9) }}",
        "{{ 1|round(10**9, 'ceil') }}",
        "{{ [1]|batch(10**9, 0) }}",
        "{{ '%999999999d' % 1 }}",
        "{{ '%*d'|format(10**9, 1) }}",
        "{{ '{:999999999}'.format(1) }}",
        "{{ '{:{}}'.format(1, 10**9) }}",
        "{{ ('{0}' * 9999).format('x' * 99999) }}",
        "{{ ('x' * 99999).replace('x', 'y' * 99999) }}",
        "{{ range(99999)|join('y' * 99999) }}",
        "{{ ['x' * 99999]|map('replace', 'x', range(9999)|list) }}",
        "{{ ([[1]] * 99999)|sum(start=[]) }}",
        DOUBLING % ("'x'", "n.v ~ n.v"),
        DOUBLING % ("'x'", "n.v + n.v"),
        DOUBLING % ("[1]", "[n.v, n.v]"),
        DOUBLING % ("3", "n.v * n.v"),
        "{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}",
    ],
    ids=lambda template: template[:70],
)
def test_work_is_bounded(template):
    with pytest.raises(InvalidTemplate):
        expand("text", template)


@pytest.mark.parametrize("template", ["{{ 1 }}" * 7000, "{{ [%s] }}" % ("1," * 10_000)], ids=len)
def test_a_vast_template_is_refused_before_it_is_parsed(template):
    with pytest.raises(InvalidTemplate, match="20,000 words and signs"):
        expand("text", "{{ + }}" + template)


def test_a_refused_template_has_not_taken_the_memory_first():
    tracemalloc.start()
    try:
        with pytest.raises(InvalidTemplate, match="steps"):
            expand("text", "{{ 'x' * 10**9 }}")
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


def test_a_value_for_every_led_is_within_the_budget():
    template = (
        '[{% for v in heat %}{"x": {{ loop.index0 % 64 }}, "y": {{ loop.index0 // 64 }}, '
        '"color": "{{ "#%02x0000" % v }}"}{% if not loop.last %},{% endif %}{% endfor %}]'
    )
    pixels = json.loads(expand("elements", template, {"heat": [200] * 4096}))
    assert pixels[-1] == {"x": 63, "y": 63, "color": "#c80000"}


def test_an_error_names_the_field_and_what_can_be_read():
    with pytest.raises(InvalidTemplate) as caught:
        expand("elements", [{"text": "ok"}, {"text": "{{ w.tmep }}"}])
    assert caught.value.message.startswith("elements.1.text: the template `{{ w.tmep }}` failed")
    assert "w (keys: temp, city" in caught.value.hint


@pytest.mark.parametrize(
    ("template", "told"),
    [
        ("{{ w.hours[0].wind }}", "no `wind` in an object with the keys t, rain."),
        ("{{ w.hours[5].t }}", "no `5` in a list of 2."),
        ("{{ w.temp|rnd }}", "round, select"),
        ("{{ w.city + 1 }}", "`| float`"),
        ("{{ w.temp }", "text, line 1: the template `{{ w.temp }` failed: unexpected '}'. "),
    ],
)
def test_an_error_says_what_there_is_instead(template, told):
    with pytest.raises(InvalidTemplate) as caught:
        expand("text", template)
    assert told in f"{caught.value.message} {caught.value.hint}"
