"""`until`, `expect` and `invariants`."""

from ..wire import Json
from .expressions import UNRESOLVED, Expression


class Condition:
    """An expression whose names may come to exist only later."""

    def __init__(self, expression: Expression) -> None:
        self.expression = expression
        self._evaluate = expression.evaluate
        self.resolved = False
        self.error: BaseException | None = None
        self.broken = False

    def holds(self) -> bool | None:
        """None if a name is missing, or if it is `broken` by any other exception."""
        try:
            value = bool(self._evaluate())
        except UNRESOLVED as error:
            self.error = error
            return None
        except BaseException as error:
            self.error, self.broken = error, True
            return None
        self.resolved = True
        return value

    def problem(self) -> str | None:
        """Why it has no value, if it broke or never had one."""
        if self.error is None or (self.resolved and not self.broken):
            return None
        return self.expression.why_not(self.error)

    def report(self, passed: bool, frame: int | None) -> Json:
        values = self.expression.parts()
        check = {"expr": self.expression.source, "passed": passed, "frame": frame, "values": values}
        return {**check, "error": self.problem()}
