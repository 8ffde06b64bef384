"""The simulated month of the tests, in steps of half an hour where they take six hours.

Run `python -m benchmarks.service_month`. It takes a few minutes.
"""

import asyncio
import logging
import os
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Report
from tests.service.month import simulate_month
from tests.service.running import own_folders
from tests.support import free_port


def main() -> None:
    # The outages are meant.
    logging.disable(logging.WARNING)
    with TemporaryDirectory() as folder, chdir(folder):
        os.environ |= own_folders(Path(folder)) | {"PIXELWRIGHT_SERVICE_PORT": str(free_port())}
        outcome = asyncio.run(simulate_month(step=1800, check=600))
    report, seen, blocks = Report(), outcome.seen, outcome.blocks
    report.at_most("Wrong samples", len(outcome.wrong), 0, str(outcome.wrong[:3] or dict(seen)))
    needless = seen["push of unchanged pixels"]
    report.at_most("Pushes of unchanged pixels", needless, 0, f"of {seen['push']}")
    report.at_most(
        "Memory at the end ÷ on day 10", blocks[-1] / blocks[0], 1.01, f"{blocks} blocks"
    )
    report.finish()


if __name__ == "__main__":
    main()
