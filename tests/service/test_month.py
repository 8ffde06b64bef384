import pytest

from tests.service.month import simulate_month

pytestmark = pytest.mark.slow


async def test_a_month_is_right_at_every_sample_with_flat_memory_and_no_needless_push():
    """In long steps, to be quick. benchmarks/service_month.py takes short ones."""
    outcome = await simulate_month(step=6 * 3600, check=6 * 3600)
    assert outcome.wrong == []
    assert "push of unchanged pixels" not in outcome.seen
    events = {"machine sleeps", "source fails", "Pixoo loses power", "matrix loses power"}
    samples = {"dark", "own face", "alarm", "weather", "old weather", "date", "blue"}
    assert events | samples <= set(+outcome.seen)
    # Caches fill by the hundred. A picture kept from each of 200 redraws would be thousands.
    assert outcome.blocks[-1] - outcome.blocks[0] < 1500
