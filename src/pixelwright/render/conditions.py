"""A playlist's `when`: a template over a screen's data that says whether the screen shows."""

from typing import TYPE_CHECKING, Any

from pixelwright.errors import InvalidTemplate, did_you_mean
from pixelwright.models import JsonObject
from pixelwright.progress import Work
from pixelwright.render.arguments import sources_of
from pixelwright.render.kind import RenderServices
from pixelwright.render.sources.requests import Source

if TYPE_CHECKING:
    from pixelwright.render.templates.blanks import Blanks


def check_condition(
    when: str, arguments: JsonObject, services: RenderServices
) -> dict[str, Source]:
    """The screen's sources that `when` reads. Nothing is fetched."""
    sources, named = sources_of(arguments), services.templates.names_in(when)
    if unknown := sorted(named - sources.keys()):
        name = unknown[0][:60]
        raise InvalidTemplate(
            f"when: the screen has no source `{name}`.{did_you_mean(name, sources)}",
            hint=f"It can read {', '.join([*sources, 'now'])}. Put text in quotes.",
        )
    return {name: source for name, source in sources.items() if name in named}


async def holds(when: str, arguments: JsonObject, services: RenderServices) -> bool:
    """Whether `when` is true now, for the saved screen with these arguments."""

    def evaluate(values: dict[str, Any], blanks: "Blanks", work: Work) -> bool:
        return services.templates.holds(when, values, services.clock.now(), work.check, blanks)

    sources = check_condition(when, arguments, services)
    return await services.live_data.use(sources, evaluate, saved=True)
