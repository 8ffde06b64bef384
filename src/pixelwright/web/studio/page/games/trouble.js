// What has gone wrong: a crash, an edit that does not start, a disk that refuses.

import { fill, h, toast } from "../shell/dom.js";
import { sourceLine, whenChanged, withCode, written } from "./parts.js";

export function troubles(game) {
  const element = h(".troubles.stack", { role: "alert" });
  const draw = whenChanged((ending, edit, failure, problems) => {
    fill(
      element,
      edit && report("The edit does not run", edit, "You still see the game as it was. Save the file again when it is mended."),
      // Its line may no longer be where it was.
      !edit && ending && ending.kind !== "quit" && report(headline(ending), ending, "Mend it and save the file: the game reloads at this frame."),
      failure && report("This frame cannot be shown", failure),
      problems.map((problem) => h(".banner.warn", problem)),
    );
  });
  let edits = null;
  game.on("left", () => (edits = null));
  game.on("state", ({ edit, failure, problems }) => {
    draw(game.ending, edit?.fault, failure, problems);
    if (edits !== null && edit?.number > edits && !edit.fault) toast(`Reloaded ${edit.files.join(", ")}.`, { seconds: 3 });
    edits = edit?.number ?? 0;
  });
  return element;
}

function headline({ kind, phase, frame }) {
  return `${kind === "hang" ? "Hung" : "Crashed"} ${phase === "game_loop" || frame ? `on frame ${frame}` : "while starting"}`;
}

function report(title, fault, advice) {
  const locals = Object.entries(fault.locals ?? {});
  return h(
    "section.card.fault",
    { "aria-label": title },
    h("h3", title),
    h("p.mono.message", fault.message),
    sourceLine(fault),
    locals.length > 0 && h("dl.locals.mono", locals.map(([name, value]) => [h("dt", name), h("dd", written(value))])),
    fault.hint && h("p", withCode(fault.hint)),
    fault.traceback && h("details", h("summary", "Traceback"), h("pre", fault.traceback)),
    advice && h("p.quiet", advice),
  );
}
