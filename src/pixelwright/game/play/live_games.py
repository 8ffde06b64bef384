"""Games that stay alive between calls, and their save states."""

import asyncio
import contextlib
import os
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial

from pixelwright.errors import did_you_mean
from pixelwright.game.contract.results import GameWarning, Reloaded, invalid
from pixelwright.game.play.reload import NotReloaded, compare_trails
from pixelwright.game.process.launch import Launch
from pixelwright.game.process.plan import History
from pixelwright.game.process.pool import Games
from pixelwright.game.process.session import GameSession
from pixelwright.progress import ignore_progress, in_thread

GAMES_FOR_EACH_OWNER = 8
MOST_GAMES = 32
MOST_SAVES = 100
# Older saves than these give up their process, and are restored by replay.
FORKED_SAVES = 16
_ENDINGS_REMEMBERED = 1000
_STANDBY_DELAY_SECONDS = 0.005


@dataclass
class _Save:
    history: History
    # None if there is no picture to hold a replay to.
    digest: int | None = None
    sources: dict[str, int | None] = field(default_factory=dict)
    waiting: GameSession | None = None
    # Whether the game has been reloaded since.
    outdated: bool = False


async def _sources_of(session: GameSession) -> dict[str, int | None]:
    return (await session.command("serve.fork_saves.source_versions")).result or {}


async def _trail_of(session: GameSession) -> list[bytes] | None:
    reply = await session.command("serve.fork_saves.trail")
    return [event.blob for event in reply.events if event.name == "trail"] if reply.result else None


class LiveGame:
    def __init__(self, games: Games, session: GameSession, owner: str | None) -> None:
        self.handle = f"g-{secrets.token_hex(4)}"
        self.owner, self.session = owner, session
        self.history = History(session.launch)
        self.saves: dict[str, _Save] = {}
        self.lock = asyncio.Lock()
        self.expiry: asyncio.TimerHandle | None = None
        self._games = games
        self._standby: tuple[_Save, asyncio.Task[GameSession | None]] | None = None
        self._standby_wanted = asyncio.Event()

    def check_save(self, name: str | None) -> None:
        if name and name not in self.saves and len(self.saves) >= MOST_SAVES:
            raise invalid(f"save: a game holds {MOST_SAVES} save states.", hint="Reuse a name.")

    async def _as_it_stands(self) -> _Save:
        digest, sources = await self.session.digest(), await _sources_of(self.session)
        return _Save(self.history, digest, sources, await self.session.copy())

    @contextlib.asynccontextmanager
    async def checkpoint(self) -> AsyncIterator[Callable[[], Awaitable[list[GameWarning]]]]:
        """Gives the way back to this moment, which can be taken once."""
        # A game whose script has not yet begun has no picture.
        begun = self.history.seconds > 0
        save = await self._as_it_stands() if begun else _Save(self.history)

        async def go_back() -> list[GameWarning]:
            copy, save.waiting = save.waiting, None
            return await self._return_to(save, copy, "the game")

        try:
            yield go_back
        finally:
            if save.waiting:
                await save.waiting.close()

    async def revive(self) -> list[GameWarning]:
        """Replay a game whose process has ended through no fault of its own."""
        return await self._return_to(_Save(self.history), None, "the game")

    async def save(self, name: str) -> None:
        save = await self._as_it_stands()
        await self._dismiss_standby()
        replaced = self.saves.pop(name, None)
        self.saves[name] = save
        forked = [each for each in self.saves.values() if each.waiting]
        for old in (*filter(None, [replaced]), *forked[:-FORKED_SAVES]):
            waiting, old.waiting = old.waiting, None
            if waiting:
                await waiting.close()
        self._stand_by(save)

    async def remember(self, name: str, history: History) -> None:
        """A save state from play that happened elsewhere. It is restored by replay."""
        await self._dismiss_standby()
        replaced, self.saves[name] = self.saves.get(name), _Save(history)
        if replaced and replaced.waiting:
            await replaced.waiting.close()

    async def restore(self, name: str) -> list[GameWarning]:
        if name not in self.saves:
            raise invalid(
                f"restore: there is no save state `{name}`.{did_you_mean(name, self.saves)}",
                hint=f"This game has: {', '.join(self.saves) or 'none; `save` makes one'}.",
            )
        save = self.saves[name]
        if not (self._standby and self._standby[0] is save):
            await self._dismiss_standby()
            self._stand_by(save)
        warnings = await self._return_to(save, await self._take_standby(), f"`{name}`")
        if save.outdated and not self.session.ending:
            # The next restore need not replay again.
            await self.save(name)
        else:
            self._stand_by(save)
        return warnings

    async def reload(self, timeout: float) -> tuple[Reloaded, list[GameWarning]]:
        """Replay the history with the code and assets as they now are, and go on from there.

        Raises `GameFailure`, and keeps the old game, if the new one does not get as far.
        """
        history, old = self.history, self.session
        new = await self._games.start(history.launch)
        try:
            plan = replace(history.plan(), live=True, timeout=timeout + 2 * history.seconds)
            outcome = await new.advance(plan)
            found = Reloaded(frames=new.frame, same=None)
            if (before := await _trail_of(old)) is not None:
                compare = partial(compare_trails, before, await _trail_of(new) or [], new.frame)
                found = await in_thread(ignore_progress, compare)
            quits_alike = old.ending and new.ending == old.ending and new.frame == old.frame
            if outcome.stopped or (new.ending and (new.ending.fault or not quits_alike)):
                raise NotReloaded(outcome, found)
        except BaseException:
            await new.close()
            raise
        self.session = new
        stale = [old, *(save.waiting for save in self.saves.values() if save.waiting)]
        self.saves = {name: _Save(each.history, outdated=True) for name, each in self.saves.items()}
        await self._close(stale)
        return found, outcome.warnings

    async def _return_to(
        self, save: _Save, copy: GameSession | None, what: str
    ) -> list[GameWarning]:
        if copy and not copy.alive:
            await copy.close()
            copy = None
        session, warnings = (copy, []) if copy else await self._replay(save, what)
        old, self.session, self.history = self.session, session, save.history
        await old.close()
        if copy:
            await copy.resume()
        return warnings

    def _stand_by(self, save: _Save) -> None:
        """Fork ahead of need: the save used last is the one most likely to be restored next."""

        async def fork(waiting: GameSession) -> GameSession | None:
            # Let this call's reply go out first.
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._standby_wanted.wait(), _STANDBY_DELAY_SECONDS)
            return await waiting.copy()

        if save.waiting:
            self._standby_wanted.clear()
            self._standby = (save, asyncio.create_task(fork(save.waiting)))

    async def _take_standby(self) -> GameSession | None:
        if not self._standby:
            return None
        self._standby_wanted.set()
        await asyncio.wait([task := self._standby[1]])
        self._standby = None
        return None if task.exception() else task.result()

    async def _dismiss_standby(self) -> None:
        if copy := await self._take_standby():
            await copy.close()

    async def _replay(self, save: _Save, what: str) -> tuple[GameSession, list[GameWarning]]:
        session = await self._games.start(save.history.launch)
        try:
            await session.advance(replace(save.history.plan(), live=True))
            digest, sources = await session.digest(), await _sources_of(session)
        except BaseException:
            await session.close()
            raise
        warnings = []
        if edited := [path for path, was in save.sources.items() if sources.get(path, was) != was]:
            message = (
                f"{os.path.basename(edited[0])} was edited, and {what} was restored by "
                "replaying the game with the new code."
            )
            warnings.append(GameWarning(kind="source_changed", message=message))
        if save.digest not in (None, digest):
            message = (
                f"Replaying {what} did not reach the saved picture. The game's files have "
                "changed, or it depends on something that the seed does not cover."
            )
            warnings.append(GameWarning(kind="replay_differs", message=message))
        return session, warnings

    async def close(self) -> None:
        if self.expiry:
            self.expiry.cancel()
        waiting = [save.waiting for save in self.saves.values() if save.waiting]
        self.saves = {}
        await self._close([*waiting, self.session])

    async def _close(self, sessions: list[GameSession]) -> None:
        async def close_all() -> None:
            await self._dismiss_standby()
            for session in sessions:
                await session.close()

        await asyncio.shield(close_all())


class LiveGames:
    def __init__(self, games: Games) -> None:
        self.games = games
        # The one used longest ago comes first.
        self._live: dict[str, LiveGame] = {}
        self._ended: dict[tuple[str, str | None], str] = {}
        self._expiring: set[asyncio.Task[None]] = set()

    @contextlib.asynccontextmanager
    async def start(
        self, launch: Launch, owner: str | None, handle: str | None = None
    ) -> AsyncIterator[LiveGame]:
        """If the block fails, nobody learns the handle, so the game is ended."""
        async with self.games.slot():
            game = LiveGame(self.games, await self.games.start(launch), owner)
            game.handle = handle or game.handle
            self._live[game.handle] = game
            try:
                async with self._held(game):
                    await self._make_room(game)
                    yield game
            except BaseException:
                await self.end(game, "failed to start")
                raise

    @contextlib.asynccontextmanager
    async def use(self, handle: str, owner: str | None) -> AsyncIterator[LiveGame]:
        """One call at a time has the game. Raises `GameFailure` if the owner has no such game."""
        async with self._held(self._find(handle, owner)) as game, self.games.slot():
            # It may have ended during the wait.
            yield self._find(game.handle, owner)

    @contextlib.asynccontextmanager
    async def _held(self, game: LiveGame) -> AsyncIterator[LiveGame]:
        async with game.lock:
            if game.expiry:
                game.expiry.cancel()
            try:
                yield game
            finally:
                if self._live.pop(game.handle, None):
                    self._live[game.handle] = game
                    idle = self.games.settings.game_idle_seconds
                    game.expiry = asyncio.get_running_loop().call_later(idle, self._expire, game)

    def has(self, handle: str, owner: str | None) -> bool:
        """Whether that game is alive, and this owner's."""
        return handle in self._live and self._live[handle].owner == owner

    def _find(self, handle: str, owner: str | None) -> LiveGame:
        game = self._live.get(handle)
        if game and game.owner == owner:
            return game
        own = ", ".join(game.handle for game in self._live.values() if game.owner == owner)
        why = self._ended.get((handle, owner))
        raise invalid(
            f"The game {handle} {why}." if why else f"There is no live game `{handle[:80]}`.",
            hint="Start one with `script`." + (f" Still alive: {own}." if own else ""),
        )

    async def _make_room(self, newcomer: LiveGame) -> None:
        own = [game for game in self._live.values() if game.owner == newcomer.owner]
        if len(own) <= GAMES_FOR_EACH_OWNER and len(self._live) <= MOST_GAMES:
            return
        idle = next((game for game in own if not game.lock.locked()), None)
        if idle is None:
            raise invalid("Too many live games are in use.", hint="`close` one, or try again.")
        await self.end(idle, f"expired to make room: {GAMES_FOR_EACH_OWNER} stay alive at most")

    def _expire(self, game: LiveGame) -> None:
        self._forget(game, f"expired after {self.games.settings.game_idle_seconds:g} s unused")
        task = asyncio.create_task(game.close())
        self._expiring.add(task)
        task.add_done_callback(self._expiring.discard)

    def _forget(self, game: LiveGame, why: str) -> None:
        if self._live.pop(game.handle, None):
            self._ended[game.handle, game.owner] = why
            if len(self._ended) > _ENDINGS_REMEMBERED:
                del self._ended[next(iter(self._ended))]

    async def end(self, game: LiveGame, why: str) -> None:
        self._forget(game, why)
        await game.close()

    async def aclose(self) -> None:
        ends = [self.end(game, "was closed") for game in list(self._live.values())]
        await asyncio.gather(*ends, *self._expiring)
