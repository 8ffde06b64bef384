"""What a browser makes of fetched text, and of colours given as numbers."""

import json

from tests.support import fields_of, pictures_of

PAGE = """<style>body{margin:0} div,iframe{display:block;width:64px;height:8px;border:0}</style>
<div style="background:blue;color:{{ v.css }}"></div>
<div style="background:{{ v.color }}"></div>
<iframe scrolling="no" srcdoc="<body style='background:blue;color:blue'>{{ v.markup }}"></iframe>
<div style="background:blue"><iframe src="{{ v.link }}" hidden></iframe></div>
<script>
const ctx = pixoo.context();
pixoo.text(ctx, "H", 0, 40, {color: {{ v.list }}});
pixoo.text(ctx, "H", 0, 48, {color: "{{ v.color }}"});
</script>"""


async def test_fetched_text_paints_nothing_of_its_own(studio, tmp_path):
    values = {
        "css": "red;background:red",
        "markup": "<style>body{background:red!important}</style>",
        "link": "javascript:void(parent.document.body.style.background='red')",
        "color": "rgb(0, 0, 255)",
        "list": [0, 0, 255],
    }
    (tmp_path / "v.json").write_text(json.dumps(values))
    result = await studio.call(PAGE, data={"v": str(tmp_path / "v.json")})
    leds = pictures_of(result)[0][::8, ::8]
    assert not [error for error in fields_of(result)["pageErrors"] if "olour" in error]
    assert (leds[4:56:8, 0, 2] > 200).tolist() == [True] * 4 + [False, True, True]
    assert not leds[..., 0].any()
