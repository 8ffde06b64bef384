"""One game in the studio: its takes and notes, and who has its controls."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from cachetools import LRUCache

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.contract.results import invalid
from pixelwright.game.process.plan import History
from pixelwright.game.process.pool import Games
from pixelwright.game.watch.journal import Journal, PinnedNote
from pixelwright.game.watch.letters import Letter
from pixelwright.game.watch.take import Take, clip_spans
from pixelwright.game.watch.transport import Transport

AGENTS_TITLE = "The agent's play"
MOST_TAKES, MOST_NOTES = 100, 100
# Long enough to load the page again.
GONE_SECONDS = 10.0
# With nothing touched, so that a person who has walked away keeps no agent waiting.
IDLE_SECONDS = 300.0
UNWATCHED_SECONDS = 60.0
_KEEP_EVERY_SECONDS = 0.25


@dataclass(frozen=True)
class TakeMap:
    """A search's map. `spots` are frames of `take`, and where each is, in shares of the picture."""

    png: bytes
    take: Take
    spots: list[tuple[int, float, float]]


class Audience(Protocol):
    """Whoever shows games to people."""

    def show_shot(self, game: "WatchedGame") -> None: ...

    def show_change(self, game: "WatchedGame") -> None: ...


class WatchedGame:
    """It plays in processes of its own, so a person never disturbs the agent's game.

    A viewer is the id of one page. All of them see the same frame, and one at most is the `player`.
    Methods raise `GameFailure` for what cannot be done.
    """

    def __init__(
        self,
        handle: str,
        takes: list[Take],
        games: Games,
        audience: Audience,
        post: Callable[[Letter], None],
    ) -> None:
        self.handle, self.takes = handle, takes
        self.script: Path = takes[0].base.launch.script
        self.notes: list[PinnedNote] = []
        # What the agent was told.
        self.summary = ""
        self.map: TakeMap | None = None
        # Whether the agent has a live game of this name.
        self.is_live = False
        self.viewers: set[str] = set()
        self.player: str | None = None
        # From taking the controls to handing them back, even while the page is loading again.
        self.person_has_controls = self.agent_is_waiting = False
        # Why the controls last went back.
        self.handed_back: str | None = None
        self.journal = Journal(handle)
        self.transport = Transport(games, takes[0], self._show_shot, self._changed)
        self._audience, self._post = audience, post
        # Whether the next viewer should find it running.
        self._unseen = False
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._stopping: asyncio.Task[None] | None = None
        self._handed: Take | None = None
        self._shared: LRUCache[tuple[str, str, int], int] = LRUCache(MOST_NOTES)

    # For the agent.

    def show(self, take: Take) -> None:
        """Play it from its start, as soon as someone looks."""
        self._unseen = not self.viewers
        self.transport.go(0, "watching" if self.viewers else "paused", take)

    def agent_played(self, history: History) -> None:
        """The live game has moved. A viewer who was at its end follows it."""
        old = next((take for take in self.takes if take.kind == "agent"), None)
        new, transport = Take("agent", AGENTS_TITLE, history), self.transport
        spans = [
            clip_spans(take.persons, new.frames_shared_with(take))
            for take in (old, self._handed)
            if take and take.persons
        ]
        if spans:
            new = Take("agent", AGENTS_TITLE, history, max(spans, key=lambda each: each[-1:]))
        self.takes = [new, *(take for take in self.takes if take is not old)]
        self.agent_is_waiting = False
        if self.person_has_controls or transport.take not in (old, self._handed):
            self._changed()
            return
        at_end = transport.frame + 1 >= transport.frames or transport.take is self._handed
        frame = min(transport.frame, new.frames_shared_with(transport.take) - 1)
        follows = at_end or transport.motion == "watching" or frame < transport.frame
        self._unseen |= follows and not self.viewers
        self.handed_back = None
        transport.go(frame, "watching" if follows and self.viewers else "paused", new)

    def agent_knocks(self) -> None:
        """It asked to play while a person had the controls."""
        self.agent_is_waiting = True
        self._changed()

    # For a person.

    def join(self, viewer: str) -> None:
        self.viewers.add(viewer)
        self._cancel("unwatched")
        self.transport.start()
        if self._unseen:
            self._unseen = False
            self.transport.go(self.transport.frame, "watching")
        if self.person_has_controls and not self.player:
            self.player = viewer
            self._touch()
        self._changed()

    def leave(self, viewer: str) -> None:
        self.viewers.discard(viewer)
        if viewer == self.player or not self.viewers:
            self.transport.pause()
        if viewer == self.player:
            self.player = None
            self._after("away", GONE_SECONDS, lambda: self._hand_back("You left the game."))
        if not self.viewers:
            self._after("unwatched", UNWATCHED_SECONDS, self._rest)

    def seek(
        self, viewer: str, frame: int, take: Take | None = None, *, watch: bool = False
    ) -> None:
        """Go to a frame, and with `watch` run on from it."""
        self._check_turn(viewer)
        self.transport.go(frame, "watching" if watch else "paused", take)

    def pause(self, viewer: str) -> None:
        self._check_turn(viewer)
        self.transport.pause()

    def play(self, viewer: str) -> None:
        """Take the controls, from the agent or from another page, and play on from this frame."""
        transport = self.transport
        if transport.ended:
            raise invalid("The game is over on this frame.", hint="Go back a little, and play on.")
        self.player, self.person_has_controls, self.handed_back = viewer, True, None
        self._touch()
        self._play_on()
        transport.go(transport.frame, "playing")

    def press(self, viewer: str, event: InputEvent) -> None:
        """Input from any page but the player's, or while the game stands still, is dropped."""
        if viewer == self.player and self.transport.motion == "playing":
            self.transport.controller.move(event)
            self._touch()

    def pin(self, text: str) -> None:
        """Pin a note to this frame, and send it to the agent."""
        if len(self.notes) >= MOST_NOTES:
            raise invalid(f"A game holds {MOST_NOTES} notes.", hint="Remove one first.")
        note = PinnedNote(self.transport.take, self.transport.frame, text)
        letter = Letter(self.handle, self.script, [(text, note.take.history(note.frame + 1))])
        self._post(letter)
        self.notes.append(note)
        self._keep()

    def unpin(self, number: int) -> None:
        del self.notes[number : number + 1]
        self._keep()

    def is_on_this_take(self, note: PinnedNote) -> bool:
        """Whether the take that is shown passes through the note's moment."""
        take = self.transport.take
        if note.take is take or note.frame >= take.frames:
            return note.take is take
        # Comparing long takes is slow, and the page asks ten times a second.
        pair = note.take.id, take.id, note.frame
        if pair not in self._shared:
            self._shared[pair] = note.take.frames_shared_with(take)
        return self._shared[pair] > note.frame

    def hand_back(self, viewer: str) -> None:
        """The agent goes on from the frame that is shown."""
        self._check_turn(viewer)
        self._hand_back("")

    async def aclose(self) -> None:
        for timer in self._timers.values():
            timer.cancel()
        self._timers.clear()
        self.transport.motion = "paused"
        await self.transport.stop()
        self.journal.catch_up(self.transport.take)

    def _play_on(self) -> None:
        """Be at the end of a take that may grow. Later frames stay in the take that had them."""
        transport, take = self.transport, self.transport.take
        if take.kind == "person" and transport.frame + 1 == take.frames:
            return
        own = [each for each in self.takes if each.kind == "person"]
        number = 1 + max((int(each.title.rpartition(" ")[2]) for each in own), default=0)
        branch = take.branch(f"Your take {number}", transport.frame + 1)
        self.journal.catch_up(take)
        self.takes = [each for each in self.takes if each not in own[: 1 - MOST_TAKES]] + [branch]
        transport.go(transport.frame, take=branch)
        self._keep()

    def _hand_back(self, why: str) -> None:
        transport = self.transport
        own = [take for take in self.takes if take.by_person]
        if own and transport.take not in own:
            transport.go(own[-1].frames, take=own[-1])
        transport.pause()
        if own and not transport.ended and transport.take.holds_anything(transport.frame + 1):
            # Or the agent would go on with the person's buttons held.
            self._play_on()
            transport.take.add_frame({"buttons": [], "axes": {}})
            transport.go(transport.frame + 1)
        self._cancel("away")
        self.player, self.person_has_controls, self.agent_is_waiting = None, False, False
        self.handed_back = f"{why} The agent goes on from frame {transport.frame}.".lstrip()
        if own:
            take, frames = transport.take, transport.frame + 1
            played = sum(stop - start for start, stop in clip_spans(take.persons, frames))
            self._handed = take
            self._post(Letter(self.handle, self.script, [], take.history(frames), played))
        self._keep()

    def _check_turn(self, viewer: str) -> None:
        if self.player not in (None, viewer):
            raise invalid("Another tab has the controls.", hint="Take them here first.")
        self._touch()

    def _touch(self) -> None:
        if self.player:
            self._after("away", IDLE_SECONDS, self._end_idleness)

    def _end_idleness(self) -> None:
        if self.transport.motion != "watching":
            self._hand_back(f"Nothing was touched for {IDLE_SECONDS / 60:g} minutes.")
        else:
            self._touch()

    def _rest(self) -> None:
        self._stopping = asyncio.create_task(self.transport.stop())

    def _keep(self) -> None:
        self.journal.keep(self.takes, self.notes)
        self._changed()

    def _show_shot(self) -> None:
        self._audience.show_shot(self)
        take = self.transport.take
        if take.by_person and "keep" not in self._timers:
            self._after("keep", _KEEP_EVERY_SECONDS, lambda: self.journal.catch_up(take))

    def _changed(self) -> None:
        self._audience.show_change(self)

    def _after(self, name: str, seconds: float, act: Callable[[], None]) -> None:
        def ring() -> None:
            del self._timers[name]
            act()

        self._cancel(name)
        self._timers[name] = asyncio.get_running_loop().call_later(seconds, ring)

    def _cancel(self, name: str) -> None:
        if timer := self._timers.pop(name, None):
            timer.cancel()
