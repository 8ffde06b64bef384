"""`pixelwright doctor`"""

import sys
from dataclasses import asdict

from pixelwright.cli.options import JsonFlag
from pixelwright.cli.output import print_json, say
from pixelwright.errors import InvalidSetting


def doctor(*, json: JsonFlag = False) -> None:
    """Check the settings, Pyxel, the browser and each panel. Changes nothing on a panel."""
    from pixelwright.cli.doctor_checks import Diagnosis, examine
    from pixelwright.cli.invoke import command_settings, with_toolbox

    try:
        findings = with_toolbox(command_settings(), examine)
    except InvalidSetting as error:
        findings = [Diagnosis("Settings", "failed", error.message, error.hint)]
    if json:
        print_json([asdict(finding) for finding in findings])
    else:
        for finding in findings:
            say(f"{finding.status:<7} {finding.subject}: {finding.detail}")
            if finding.remedy:
                say(f"{'':<7} {finding.remedy}")
    sys.exit(any(finding.status == "failed" for finding in findings))
