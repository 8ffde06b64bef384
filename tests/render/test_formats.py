import asyncio
import csv
import io
import sys
import time

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pixelwright.errors import DataUnavailable
from pixelwright.render.sources.formats import apart, documents
from pixelwright.render.sources.formats.table import read_table
from tests.render.reading import reading
from tests.screens.schedule.manual_clock import serve
from tests.support import error_of, wait_until

ROWS = [{"room": "Küche", "kwh": 1234.5}, {"room": "Hall, top", "kwh": -3}]
DAY = 86400


async def parsed(text, format, **more):
    async with reading() as services:
        return await services.value({"value": text, "format": format, **more})


@pytest.mark.parametrize(
    "text",
    [
        'room,kwh\r\nKüche,1234.5\r\n"Hall, top",-3\r\n',
        "room;kwh\nKüche;1.234,5\nHall, top;-3",
        "sep=|\nroom|kwh\nKüche|1 234,50 €\nHall, top|−3 €",
        "room\tkwh\t\nKüche\t１２３４．５\t\n\t\t\nHall, top\t3-\t\n",
        'Power,\nMay 2030,\n,\n room , kwh\n,kWh\nKüche,"$1,234.50"\n"Hall, top",($3)\nSum,1231.5',
        'room,kwh\nKüche,1.2345E+03\nroom,kwh\n"Hall, top",-3\n',
    ],
)
async def test_a_table_reads_the_same_however_it_was_saved(text):
    assert await parsed(text, "csv") == ROWS


@pytest.mark.parametrize(
    ("text", "more", "column"),
    [
        ("v\n1,5\n2,25", {}, [1.5, 2.25]),
        ("v,w\n1.234,a", {}, [1.234]),
        ("v;w\n1.234;0,5", {}, [1234]),
        ("v;w\n1.234;a", {"decimal": "."}, [1.234]),
        ("v,w\n007,a\n12,b\n#N/A,c\n,d\nN3,e", {}, ["007", 12, None, None, "N3"]),
        ("v,w\n2030-05-01,1\n(1),2\nn/a,3", {}, ["2030-05-01", "(1)", "n/a"]),
        ("v,w\nHall,off\nDen,1\nLoft,2\nTotal,9", {}, ["Hall", "Den", "Loft", "Total"]),
        ("v,w,x\n1,2,3\n4,5,6\nSource: the meter", {}, [1, 4]),
        ("v,w\n", {}, []),
        ("v,w,\n1,2,note\n3,4,note", {}, [1, 3]),
    ],
)
async def test_what_a_column_holds(text, more, column):
    assert [row["v"] for row in await parsed(text, "csv", **more)] == column


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.text('ab ,;"é', min_size=1), st.integers(-(10**7), 10**7)), min_size=1),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), (",", ",")]),
)
def test_what_a_spreadsheet_writes_is_read_back(rows, dialect):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=dialect[0], lineterminator="\n")
    writer.writerow(["name", "cost"])
    writer.writerows([name, f"{cents / 100:.2f}".replace(".", dialect[1])] for name, cents in rows)
    expected = [{"name": name.strip(), "cost": cents / 100} for name, cents in rows]
    assert read_table(file.getvalue(), None, lambda: None) == expected


LAUGHS = '<!DOCTYPE a [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;">]><rss version="2.0">&b;</rss>'


@pytest.mark.parametrize(
    ("format", "text", "words"),
    [
        ("csv", "v;w\n1.234;a", 'line 2: 1.234 may hold .* `"decimal": ","`'),
        ("csv", "v,w\n1,2\n3,4\n1,5,2", "line 4 has more cells"),
        ("csv", "v,v\n1,2", "column 2 repeats"),
        ("csv", 'v,w\n1,"2\n3,4\n5,6\n', "swallows whole rows"),
        ("csv", "<!DOCTYPE html><html>Sign in", "web page"),
        ("csv", ",".join(map("c{}".format, range(999))) + "\n1,2" * 501, "500,000 cells"),
        ("xml", LAUGHS, "definitions of its own"),
        ("xml", '<!DOCTYPE a [<!ENTITY f SYSTEM "own.txt">]><a>&f;</a>', "definitions of its own"),
        ("xml", '<!DOCTYPE a SYSTEM "own.dtd"><a>&f;</a>', "entity of another file"),
        ("xml", "<a>" * 200 + "</a>" * 200, "nested over 100"),
        ("xml", "<a><b></a>", "mismatched tag: line 1"),
        ("feed", LAUGHS, "defines entities"),
        ("feed", '<rss version="2.0"><channel><item><title>Half', "cut short"),
        ("prometheus", "up 1\nup{ 1", "line 2 is not"),
    ],
    ids=lambda value: value[:20],
)
async def test_what_cannot_be_read_is_named(format, text, words):
    with pytest.raises(DataUnavailable, match=f"^data.d: The value cannot be read as .*{words}"):
        await parsed(text, format)


@pytest.mark.parametrize(
    ("name", "content_type", "body", "value"),
    [
        ("a", "text/csv; charset=utf-8", b"a\n1", [{"a": 1}]),
        ("a.csv?x=.json", "text/plain", "a\nå".encode("utf-16"), [{"a": "å"}]),
        ("a", "text/plain", b" OPEN\r\n", "OPEN"),
        # As the first release read them.
        ("a.txt", "text/plain", b'{"a": 1}', {"a": 1}),
        ("a.xml", "text/html", b"[1]", [1]),
        (
            "a",
            "application/soap+xml",
            b'<?xml version="1.0" encoding="ISO-8859-2"?>'
            b'<s:a xmlns:s="urn:s" s:id="1"><b u="C">\xb3</b><c>1</c><c/></s:a>',
            {"a": {"@id": "1", "b": {"@u": "C", "#text": "ł"}, "c": ["1", None]}},
        ),
        (
            "metrics",
            "text/plain; version=0.0.4",
            b'# TYPE hits counter\nhits 3 1700000000\nload 0.5\nlag NaN\ncpu{mode="a \\"b"} 2e3\n',
            {
                "hits": 3,
                "load": 0.5,
                "lag": None,
                "cpu": [{"labels": {"mode": 'a "b'}, "value": 2000}],
            },
        ),
    ],
)
async def test_the_content_type_or_the_ending_decides(web, name, content_type, body, value):
    web.body, web.headers = body, {"Content-Type": content_type}
    async with reading() as services:
        assert await services.value(f"{web.url}/{name}") == value


async def test_long_xml_reads_as_short_xml_does(tmp_path):
    (tmp_path / "a.xml").write_text("<a>" + "<b>é</b>" * 20_000 + "</a>", encoding="utf-16")
    async with reading() as services:
        assert await services.value("a.xml") == {"a": {"b": ["é"] * 20_000}}


@pytest.fixture
def in_berlin(monkeypatch):
    if sys.platform == "win32":
        pytest.skip("Windows takes its zone from the system")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Europe/Berlin")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    "text",
    [
        '<rss version="2.0"><channel><title>News</title><item><title>R&amp;D &lt; 3</title>'
        "<link>http://127.0.0.1/1</link><pubDate>Sat, 01 Jun 2030 06:00:00 -0400</pubDate>"
        "<description><![CDATA[<p>C<b>af</b>&eacute;</p><script>x</script>open]]></description>"
        "</item><item><title>Bare</title></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title><entry>'
        '<title>R&amp;D &lt; 3</title><link href="http://127.0.0.1/1"/>'
        "<updated>2030-06-01T10:00:00Z</updated><content>Café\nopen</content></entry>"
        "<entry><title>Bare</title></entry></feed>",
    ],
    ids=["rss", "atom"],
)
async def test_a_feed_is_plain_text(tmp_path, in_berlin, text):
    (tmp_path / "news.xml").write_text(text, encoding="utf-8")
    async with reading() as services:
        assert await services.value("news.xml") == {
            "title": "News",
            "entries": [
                {
                    "title": "R&D < 3",
                    "link": "http://127.0.0.1/1",
                    "summary": "Café open",
                    "published": "2030-06-01T12:00:00+02:00",
                },
                {"title": "Bare", "link": "", "summary": "", "published": None},
            ],
        }


def calendar(*events):
    """Each event is its lines, with `|` between them."""
    lines = (f"BEGIN:VEVENT|{event}|END:VEVENT|" for event in events)
    return f"BEGIN:VCALENDAR|VERSION:2.0|{''.join(lines)}END:VCALENDAR|".replace("|", "\r\n")


async def test_a_calendar_s_repeats_exceptions_days_and_zones(tmp_path, in_berlin):
    york = "TZID=America/New_York:2030"
    text = calendar(
        # Europe's summer time ends on 27 October, a week before America's.
        f"UID:a|SUMMARY:Call|DTSTART;{york}1007T090000|DURATION:PT1H|RRULE:FREQ=WEEKLY;COUNT=6"
        f"|EXDATE;{york}1014T090000",
        f"UID:a|SUMMARY:Moved|RECURRENCE-ID;{york}1021T090000|DTSTART:20301022T060000Z",
        f"UID:a|STATUS:CANCELLED|RECURRENCE-ID;{york}1111T090000|DTSTART;{york}1111T090000",
        "UID:b|SUMMARY:Bir| thday\\, Åsa|LOCATION:Home|DTSTART;VALUE=DATE:19800601"
        "|RRULE:FREQ=YEARLY",
        "UID:c|SUMMARY:Under way|DTSTART:20300601T130000|DTEND:20300601T140000",
        "UID:d|SUMMARY:Over|DTSTART:20300601T100000Z|DTEND:20300601T110000Z",
        "UID:e|SUMMARY:Outlook|DTSTART;TZID=Pacific Standard Time:20300701T090000",
    )
    (tmp_path / "home.ics").write_bytes(text.encode())
    async with reading() as services:
        events = (await services.value("home.ics"))["events"]
        assert [(event["title"], event["start"]) for event in events] == [
            ("Birthday, Åsa", "2030-06-01"),
            ("Under way", "2030-06-01T13:00:00+02:00"),
            ("Outlook", "2030-07-01T18:00:00+02:00"),
            ("Call", "2030-10-07T15:00:00+02:00"),
            ("Moved", "2030-10-22T08:00:00+02:00"),
            ("Call", "2030-10-28T14:00:00+01:00"),
            ("Call", "2030-11-04T15:00:00+01:00"),
            ("Birthday, Åsa", "2031-06-01"),
        ]
        assert events[0] | {"end": "2030-06-02", "allDay": True, "location": "Home"} == events[0]
        assert (events[3]["end"], events[3]["allDay"]) == ("2030-10-07T16:00:00+02:00", False)

        # The last good calendar goes on in time.
        (tmp_path / "home.ics").unlink()
        for services.clock.elapsed, first in ((90, 0), (DAY * 0.6, 2), (DAY * 140, 4)):
            later = (await services.value("home.ics"))["events"]
            assert (later[0], events[1] in later) == (events[first], False)


async def test_a_careless_calendar_loses_no_event(in_berlin):
    text = calendar(
        "UID:same|SUMMARY:Bins|DTSTART;VALUE=DATE:20300601|DTEND;VALUE=DATE:20300601",
        "UID:same|SUMMARY:Paper|DTSTART:20300604",
        "SUMMARY:Pill|DTSTART;TZID=Europe/Berlin:20300602T150000|RRULE:FREQ=DAILY;UNTIL=20300603",
        "UID:a|SEQUENCE:0|SUMMARY:Revised|DTSTART:20300605",
        "UID:a|SEQUENCE:1|SUMMARY:Revised|DTSTART:20300105",
        "SUMMARY:Long over|DTSTART;TZID=Mars/Base:20100601T150000|RRULE:FREQ=DAILY;COUNT=2",
        "SUMMARY:No start",
    )
    events = (await parsed(text, "ics"))["events"]
    assert [event["title"] for event in events] == ["Bins", "Pill", "Pill", "Paper"]


async def test_a_busy_calendar_stays_full_and_is_seldom_worked_out(web, monkeypatch):
    runs = []
    monkeypatch.setattr(
        documents, "read_apart", lambda *given: runs.append(1) or apart.read_apart(*given)
    )
    async with reading() as services:
        for minutes, expected in ((0, 1), (400, 1), (900, 2)):
            services.clock.elapsed = minutes * 60
            web.body = calendar(
                f"DTSTAMP:20300601T12{minutes // 100:02}00Z|DTSTART:20300601T000000Z"
                "|RRULE:FREQ=MINUTELY;INTERVAL=5"
            ).encode()
            assert len((await services.value(f"{web.url}/a.ics"))["events"]) == 100
            assert len(runs) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            calendar("SUMMARY:Tick|DTSTART:19700101T000000Z|RRULE:FREQ=SECONDLY"),
            "`Tick` repeats by",
        ),
        (calendar("DTSTART;TZID=Mars/Base:20300701T090000"), "unknown time zone `Mars/Base`"),
        (calendar("DTSTART:20300701T090000|RRULE:FREQ=DAILY|EXDATE:soon"), "bad EXDATE"),
        (calendar("DTSTART:20300701T090000")[:-15], "cut short"),
    ],
    ids=["secondly", "zone", "exception", "cut"],
)
async def test_a_calendar_is_not_misread(text, words):
    with pytest.raises(DataUnavailable, match=words):
        await parsed(text, "ics")


async def test_an_endless_calendar_ends_with_its_call_or_its_time(monkeypatch):
    def readers():
        return [each for each in psutil.Process().children() if "ics" in command_of(each)]

    def command_of(process):
        try:
            return process.cmdline()
        except psutil.Error:
            return []

    endless = calendar("DTSTART:10000101T000000Z|RRULE:FREQ=MINUTELY")
    arguments = {"text": "x", "data": {"d": {"value": endless, "format": "ics"}}, "push": False}
    async with serve(None) as server:
        call = asyncio.create_task(server.call("display_text", **arguments))
        [reader] = await asyncio.to_thread(wait_until, readers)
        call.cancel()
        await asyncio.to_thread(wait_until, lambda: not reader.is_running(), apart.MAX_SECONDS / 2)
        monkeypatch.setattr(apart, "MAX_SECONDS", 0.3)
        error = error_of(await server.call("display_text", **arguments))
    assert "takes over 0.3 s" in error["message"]
    assert not readers()
