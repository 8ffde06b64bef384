"""Dates in templates, which must not depend on the system's C library."""

import platform
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelwright.render.templates.dates import CallableTime, as_datetime

MORNING = CallableTime(2030, 3, 4, 5, 6, 7, 80, timezone(timedelta(hours=5, minutes=30)))


@pytest.mark.parametrize(
    ("form", "printed"),
    [
        ("%-d.%-m. %-H:%M %-I %-j", "4.3. 5:06 5 63"),
        ("%e|%k|%l|%_m|%0e|%4d", " 4| 5| 5| 3|04|0004"),
        ("%P %^a %^B %#p %5b", "am MON MARCH am   Mar"),
        ("%s %f %z %:z", "1898811367 000080 +0530 +05:30"),
        ("%F %T %D %R", "2030-03-04 05:06:07 03/04/30 05:06"),
        ("%c|%x|%X|%r", "Mon Mar  4 05:06:07 2030|03/04/30|05:06:07|05:06:07 AM"),
        ("%-m月%-d日 ☀️", "3月4日 ☀️"),
        ("%%d %Q 5% 100%", "%d %Q 5% 100%"),
    ],
)
def test_fields_print_as_on_linux(form, printed):
    assert MORNING.strftime(form) == format(MORNING, form) == printed


def test_dates_made_from_others_print_alike():
    made = [MORNING.date(), MORNING.date() + timedelta(1), MORNING.replace(day=6)]
    made += [MORNING + timedelta(3), as_datetime("2030-03-08T12:00Z", "Europe/Paris")]
    assert [f"{each:%-d}" for each in made] == list("45678")


@pytest.mark.parametrize("value", ["1969-07-20T20:17:40Z", -14182940])
def test_a_date_before_1970(value):
    assert as_datetime(value) == datetime(1969, 7, 20, 20, 17, 40, tzinfo=UTC)
    assert as_datetime(value, "Asia/Tokyo").strftime("%-d %b %-H") == "21 Jul 5"
    assert as_datetime("1955-11-05 06:00").strftime("%F %R") == "1955-11-05 06:00"


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the reference is GNU's C library")
@given(
    st.datetimes(datetime(1000, 1, 8)),
    st.text("-_0^#", max_size=2),
    st.sampled_from(["", "1", "3", "12"]),
)
def test_every_field_agrees_with_gnu(moment, flags, width):
    form = "|".join(f"%{flags}{width}{letter}" for letter in "aAbBcCdDeFgGhHIjklmMpPrRSTuUVwWxXyY")
    assert CallableTime.at(moment).strftime(form) == moment.strftime(form)
