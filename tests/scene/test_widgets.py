"""Gauges, heatmaps, and charts with a scale."""

import numpy as np
import pytest

from tests.render.test_pictures import arguments_of
from tests.scene.drawing import assert_shows, call, draw, refused


def heights(case):
    frame = call("pixoo_compose_scene", arguments_of(case), size=64).clip.frames[0]
    return frame.any(axis=2).sum(axis=0)


def test_a_fixed_scale_makes_a_drizzle_a_stub():
    assert heights("bars-fixed-scale").max() <= 2


def test_level_bars_of_nine_differ_from_level_bars_of_zero():
    tall = heights("bars-steady-values")
    assert tall[:30].max() >= 15
    assert tall[32:].max() == 1


def test_values_that_cross_zero_get_a_zero_line():
    chart = {"type": "sparkline", "x": 0, "y": 0, "w": 16, "h": 9, "color": "white"}
    crossing, positive = (draw(chart | {"data": d}).clip.frames[0] for d in ([-4, 4], [1, 9]))
    assert crossing[4].any(axis=1).all()
    assert not positive[4].any(axis=1).all()


@pytest.mark.parametrize(("value", "share"), [(-5, 0), (10, 0), (20, 0.5), (30, 1), (99, 1)])
def test_a_gauge_is_lit_as_far_as_its_value(value, share):
    gauge = {"type": "gauge", "min": 10, "max": 30, "color": "#f00", "trackColor": "#00f"}
    red, _, blue = np.moveaxis(draw(gauge | {"value": value}, size=32).clip.frames[0] > 0, 2, 0)
    assert red.sum() / (red.sum() + blue.sum()) == share
    assert not red[:, 16:].any() or share > 0.5


def test_a_gauge_needs_a_range():
    assert (
        "`min` must be less than `max`"
        in refused({"type": "gauge", "value": 1, "min": 100}).message
    )


def test_a_heatmap_shades_its_cells_and_leaves_a_null_clear():
    heatmap = {"type": "heatmap", "data": [[0, 1, 2], [2, None]], "w": 6, "h": 2, "gap": 0}
    assert_shows(draw(heatmap | {"palette": ["#00f", "#0f0", "#f00"]}), "BBGGRR RR")


def test_a_progress_label_can_be_read_on_both_parts_of_its_bar():
    bar = {
        "type": "progress",
        "x": 0,
        "y": 0,
        "w": 16,
        "h": 7,
        "max": 2,
        "value": 1,
        "label": "8888",
    }
    frame = draw(bar | {"color": "white", "trackColor": "black"}).clip.frames[0, 1:6, :, 0]
    assert (frame[:, :8] < 60).sum() > 15
    assert (frame[:, 8:] > 180).sum() > 15
