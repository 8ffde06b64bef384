"""Loading a policy, asking it for each frame's input, and telling what went wrong in it."""

import ast
import builtins
import linecache
import os
import sys
import traceback
from collections.abc import Callable
from types import GeneratorType, ModuleType
from typing import Any

from ...inspect.expressions import FILENAME, Overdue
from ...inspect.side_effects import Watcher
from ...wire import Json
from ..game import Game
from .aside import Aside
from .events import Nonsense, shown, to_event

_MODULE = "__policy__"
# No source can spell it.
_RETURNING = "returning from"
_LASTING = ("buttons", "axes", "mouse_pos")
# The alarm stops code that an expression has called, and leaves the worker's own alone.
_stoppably: Callable[[Callable[[], Any]], Any] = eval(compile("lambda f: f()", FILENAME, "eval"))


class PolicyFailure(Exception):
    """`result` is that of the stretch which it stops."""

    def __init__(self, result: Json) -> None:
        self.result = result


class _PolicyModule(ModuleType):
    """Of a class of its own, so that it is not taken for one of the game's."""


class PolicyPlayer:
    def __init__(self, game: Game, policy: Json) -> None:
        self._game, self._path, self._source = game, policy["path"], policy["source"]
        self._aside, self._view = Aside(game), _view_of(game)
        self._watch = game.watch and Watcher(game.scope, self._warn_of_change).watched
        self._act: Callable[[Any], Any] | None = None
        self._moves: GeneratorType[Any, None, None] | None = None
        # The line that gave the last value.
        self._line: int | None = None
        self._standing: Json = {}
        game.sight.prepare_for(self._source)

    def choose(self, *, alone: bool) -> Json:
        """The next frame's event, which may be empty. Raises `PolicyFailure`.

        `alone` says that the request has no input for that frame.
        """
        try:
            event = (self._watch(self._path, 0, self._ask) if self._watch else self._ask)()
        except BaseException as error:
            raise PolicyFailure(self._failure(error)) from None
        if not alone:
            self._standing = {}
            return event
        # A policy says what to hold on every frame, but only the changes are worth keeping.
        self._standing["mouse_pos"] = list(self._game.controls.mouse_pos)
        event = {key: value for key, value in event.items() if self._standing.get(key) != value}
        self._standing.update((key, event[key]) for key in _LASTING if key in event)
        return event

    def _ask(self) -> Json:
        with self._aside:
            event: Json = _stoppably(self._next_event)
        return event

    def _next_event(self) -> Json:
        self._act = self._act or self._load()
        if self._moves is None:
            value = self._act(self._view)
            self._moves = value if isinstance(value, GeneratorType) else None
        if self._moves is not None:
            value = next(self._moves, None)
            self._line = self._moves.gi_frame and self._moves.gi_frame.f_lineno
        try:
            return {} if value is None else to_event(value)
        except Nonsense as error:
            raise Nonsense(f"`act` gave {shown([value])[1:].removesuffix(']')}. {error}") from None

    def _load(self) -> Callable[[Any], Any]:
        path, program = self._path, self._game.program
        linecache.cache[path] = (0, None, self._source.splitlines(keepends=True), path)
        module = sys.modules[_MODULE] = _PolicyModule(_MODULE)
        vars(module).update({"__file__": path, _RETURNING: self._returning})
        code = compile(
            _noting_returns(ast.parse(self._source, path)), path, "exec", dont_inherit=True
        )
        games_path, games_modules = list(sys.path), set(program.modules())
        sys.path.append(os.path.dirname(path))
        try:
            exec(code, vars(module))
        finally:
            sys.path[:] = games_path
            # Its helpers are not the game's either, and the next call should read them anew.
            for name in set(program.modules()) - games_modules:
                del sys.modules[name]
        act: Callable[[Any], Any] | None = vars(module).get("act")
        if not callable(act):
            raise Nonsense("It should define `act(game)`.")
        return act

    def _returning(self, line: int, value: object) -> object:
        self._line = line
        return value

    def _failure(self, error: BaseException) -> Json:
        game, fault = self._game, {}
        if isinstance(error, Nonsense):
            words, line = str(error), self._line
        else:
            fault = game.faults.of_exception(error)
            places = traceback.walk_tb(error.__traceback__)
            lines = [line for stack, line in places if stack.f_code.co_filename == self._path]
            line = lines[-1] if lines else None
            words = f"{error if isinstance(error, Overdue) else fault['message']}".rstrip(".") + "."
            if isinstance(error, AttributeError) and error.obj is self._view:
                missing = NameError(str(error), name=error.name)
                words = game.expression("None").why_not(missing).removeprefix("NameError: ")
            fault["locals"] = {k: v for k, v in fault.get("locals", {}).items() if v != "<game>"}
            fault = fault if lines else {}
        place = os.path.basename(self._path) + (f":{line}" if line else "")
        verb = "hung" if isinstance(error, Overdue) else "failed"
        message = f"The policy {verb} before frame {game.frame} at {place}: {words}"
        fault.update(phase="policy", message=message, path=self._path, line=line, frame=game.frame)
        return {"stopped": "timeout" if isinstance(error, Overdue) else "policy", "fault": fault}

    def _warn_of_change(self, _: str, what: str) -> None:
        message = (
            f"The policy changed the game ({what}), and no replay or playtest will. "
            "It should only read, and return input: make changes with `call`."
        )
        self._game.warn_at("policy_changes_game", message, None)


def _noting_returns(tree: ast.Module) -> ast.Module:
    """Once a function has returned, nothing tells from which line."""
    acts = (n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == "act")
    for node in (node for act in acts for node in ast.walk(act)):
        if isinstance(node, ast.Return) and node.value:
            given = [ast.Constant(node.lineno), node.value]
            node.value = ast.Call(ast.Name(_RETURNING, ast.Load()), given, [])
    return ast.fix_missing_locations(tree)


def _view_of(game: Game) -> object:
    """What `act` is given. It has no attributes of its own, which could hide the game's."""
    scope = game.scope

    def read(name: str) -> Any:
        if name == "frame" and not scope.holds(name):
            return game.frame
        try:
            return scope[name]
        except KeyError:
            return getattr(builtins, name)

    class GameView:
        __slots__ = ()

        def __getattr__(self, name: str) -> Any:
            try:
                return read(name)
            except AttributeError:
                raise AttributeError(f"the game has no `{name}`", name=name, obj=self) from None

        def __setattr__(self, name: str, value: object) -> None:
            raise TypeError(f"a policy only reads the game. Change `{name}` with `set` or `call`")

        def __repr__(self) -> str:
            return "<game>"

    return GameView()
