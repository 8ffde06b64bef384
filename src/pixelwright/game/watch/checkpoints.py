"""Paused copies of a game along a take, so that no frame is far from one."""

from itertools import pairwise

from pixelwright.game.process.launch import Launch
from pixelwright.game.process.pool import Games
from pixelwright.game.process.session import GameSession

MOST_FORKS = 40
# Without fork each is a whole process, and is used up by going on from it.
MOST_PARKED = 8
_LEAST_GAP = 100
# This far from the frame that is shown, checkpoints are half as close together as near it.
_HALF_AS_CLOSE = 10_000


def frames_played(session: GameSession) -> int:
    """The frame that ended a game counts."""
    return session.frame + (session.ending is not None)


class Checkpoints:
    """Gives a session that stands at or before a frame, and as near to it as can be had."""

    def __init__(self, games: Games) -> None:
        self._games = games
        self._waiting: dict[int, GameSession] = {}
        # Where the person is looking.
        self.focus = 0

    def nearest(self, frames: int) -> int:
        """The latest that has played no more than `frames`. 0 is the game's start."""
        return max((at for at in self._waiting if at <= frames), default=0)

    def widest_gap(self, frames: int) -> tuple[int, int]:
        """The longest stretch of that many frames that has no checkpoint."""
        marks = [0, *sorted(at for at in self._waiting if at < frames), frames]
        return max(pairwise(marks), key=lambda gap: gap[1] - gap[0])

    async def session_for(
        self, launch: Launch, frames: int, have: GameSession | None
    ) -> GameSession:
        """`have` if nothing is much better. Otherwise it is given up."""
        at = self.nearest(frames)
        if have and have.alive and at - _LEAST_GAP < frames_played(have) <= frames:
            return have
        session = await self._copy(at) if at else None
        await self.park(have)
        return session or await self._games.start(launch)

    async def _copy(self, at: int) -> GameSession | None:
        if copy := await self._waiting[at].copy():
            await copy.resume()
            return copy
        session = self._waiting.pop(at)
        if session.alive:
            return session
        await session.close()
        return None

    async def mark(self, session: GameSession) -> None:
        """Fork here, unless a checkpoint is near."""
        at = self.nearest(session.frame)
        due = not at or session.frame - at >= _LEAST_GAP
        if due and (copy := await session.copy()):
            await self._add(copy, MOST_FORKS)

    async def park(self, session: GameSession | None) -> None:
        """Take a session that is no longer needed. Where there is no fork it may be again."""
        if session is None:
            return
        useful = session.alive and not session.ending and session.frame not in self._waiting
        if useful and not self._games.can_fork and session.frame >= _LEAST_GAP:
            await self._add(session, MOST_PARKED)
        else:
            await session.close()

    async def _add(self, session: GameSession, most: int) -> None:
        self._waiting[session.frame] = session
        if len(self._waiting) > most:
            await self._waiting.pop(self._least_useful()).close()

    def _least_useful(self) -> int:
        """Never the first or the last: of the rest, the one that leaves the smallest gap."""
        frames = sorted(self._waiting)
        gaps = {
            at: (after - before) / (_HALF_AS_CLOSE + abs(at - self.focus))
            for before, at, after in zip(frames, frames[1:], frames[2:], strict=False)
        }
        return min(gaps, key=gaps.__getitem__)

    async def forget_after(self, frames: int) -> None:
        """Close those that have played more."""
        for at in [at for at in self._waiting if at > frames]:
            await self._waiting.pop(at).close()
