"""The agent's side of the studio: it waits its turn, and takes up what a person left."""

import contextlib
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING

from pixelwright.game.contract.requests import PlayRequest
from pixelwright.game.contract.results import FrameNote, GameFailure, PlayResult, RunResult, invalid
from pixelwright.game.play.live_games import LiveGames
from pixelwright.game.process.plan import History
from pixelwright.game.report.reporter import Report, refusal
from pixelwright.game.watch.letters import Letter, Mailbox
from pixelwright.wording import counted

if TYPE_CHECKING:
    from pixelwright.game.watch.watched_games import WatchedGames

PERSONS_SAVE, AGENTS_SAVE = "person", "before-person"
_MOST_QUOTED = 3


class Handover:
    """Stands between the game tools and the live games, once there is a studio or a letter."""

    def __init__(self, live: LiveGames) -> None:
        # Set once this process has a studio.
        self.watched: WatchedGames | None = None
        self._live, self._mailbox = live, Mailbox()
        # By handle: what the live game has not taken up yet, and what the agent has not been told.
        self._pending: dict[str, Letter] = {}
        self._unread: dict[str, Letter] = {}

    def post(self, letter: Letter) -> None:
        """Leave it for the agent's next call."""
        for box in (self._pending, self._unread):
            box.setdefault(letter.handle, Letter(letter.handle, letter.script)).add(letter)

    async def play(
        self, request: PlayRequest, play: Callable[[], Awaitable[Report[PlayResult]]]
    ) -> Report[PlayResult]:
        """Around a call of `play`."""
        game = self.watched and self.watched.by_handle.get(request.game or "")
        held = game if game and game.person_has_controls else None
        if held and _changes_the_game(request):
            held.agent_knocks()
            message = (
                f"A person has the controls in the studio, at frame {held.transport.frame}, so "
                "nothing was played. Call again once they have handed back: they can see you wait."
            )
            report = refusal(PlayResult, invalid(message).fault)
            report.result.game = request.game
            self._tell(report.result, held.script)
            return report
        try:
            await self.take_up(request.game)
        except GameFailure as failure:
            return refusal(PlayResult, failure.fault)
        report = await play()
        if report.history:
            self._tell(report.result, report.history.launch.script)
        elif letter := self._unread.get(request.game or ""):
            self._tell(report.result, letter.script)
        if held:
            report.result.add(
                "A person has the controls in the studio; this is without their play."
            )
        return report

    async def take_up(self, handle: str | None) -> None:
        """Bring a live game to where a person handed it back, and save the frame of each note."""
        letter = self._pending.get(handle or "")
        if letter is None:
            return
        start, live = letter.handed or letter.notes[-1][1], self._live
        known = live.has(letter.handle, None)
        held = live.use(letter.handle, None) if known else live.start(start.launch, None, handle)
        async with held as game:
            # Another call may have had the game first.
            if self._pending.pop(letter.handle, None) is None:
                return
            try:
                for _, history in letter.notes:
                    await game.remember(_save_name(history), history)
                if known and letter.handed:
                    await game.remember(AGENTS_SAVE, game.history)
                if letter.handed or not known:
                    await game.remember(PERSONS_SAVE, start)
                    await game.restore(PERSONS_SAVE)
            except BaseException:
                letter.add(self._pending.get(letter.handle) or Letter(letter.handle, letter.script))
                self._pending[letter.handle] = letter
                raise

    def mention(self, result: RunResult, script: Path) -> None:
        """Tell a `run` that something is waiting, which only `play` delivers."""
        unread = any(_same_file(letter.script, script) for letter in self._unread.values())
        if unread or self._mailbox.has_letters(script):
            result.add("A person left notes or play in the studio: `play` this script to get them.")

    async def aclose(self) -> None:
        """What the agent has not heard waits for its next server."""
        for letter in self._unread.values():
            with contextlib.suppress(OSError, ValueError):
                self._mailbox.post(letter)

    def _tell(self, result: PlayResult, script: Path) -> None:
        if self._mailbox.has_letters(script):
            for letter in self._mailbox.collect(script):
                self.post(letter)
        for letter in list(self._unread.values()):
            own = letter.handle == result.game
            if not (own or _same_file(letter.script, script)):
                continue
            del self._unread[letter.handle]
            notes = [FrameNote(frame=way.frames - 1, text=text) for text, way in letter.notes]
            result.notes = [*(result.notes or ()), *notes] or None
            taken = own and letter.handle not in self._pending
            result.summary = f"{_describe(letter, taken=taken)} {result.summary}"


def _describe(letter: Letter, *, taken: bool) -> str:
    sentences = []
    if letter.handed:
        played, frame = counted(letter.played, "frame"), letter.handed.frames - 1
        sentences.append(
            f"A person played {played} in the studio, and handed back after frame {frame}."
        )
    if notes := letter.notes:
        quoted = (f'"{text[:200]}" on frame {way.frames - 1}' for text, way in notes[:_MOST_QUOTED])
        more = ", and more in `notes`" * (len(notes) > _MOST_QUOTED)
        who = "They" if sentences else "A person played or watched in the studio, and"
        sentences.append(f"{who} pinned {', '.join(quoted)}{more}.")
    back = f'`restore` "{_save_name(notes[0][1])}" goes to the note.' if notes else ""
    if not taken:
        sentences.append(f'To go on from there, `play` with `game` "{letter.handle}".')
    elif letter.handed:
        sentences.append("This call went on from where they stopped.")
    return " ".join([*sentences, back]).strip()


def _save_name(history: History) -> str:
    return f"note-{history.frames - 1}"


def _changes_the_game(request: PlayRequest) -> bool:
    steps = (request.frames, request.set, request.call, request.restore, request.reload)
    return any(steps) or request.close


def _same_file(one: Path, other: Path) -> bool:
    return one.resolve() == other.resolve()
