// The Games section: `#games` lists them, and `#games/HANDLE` is one of them.

import { complain, h, useStyles } from "../shell/dom.js";
import { Chooser } from "./chooser.js";
import { Game } from "./game.js";
import { Workbench } from "./workbench.js";

export async function mount(root, link) {
  await useStyles(new URL("games.css", import.meta.url));
  const game = new Game(link);
  const chooser = new Chooser(link);
  const workbench = new Workbench(game);
  root.append(h("div", chooser.element, workbench.element));
  let wanted = null;

  async function join() {
    const handle = wanted;
    game.expect(handle);
    const { joined, games, examples } = await link.call("games.join", { handle });
    if (handle !== wanted) return;
    chooser.element.hidden = joined;
    chooser.show(games, examples, { missing: Boolean(handle) && !joined });
    if (joined) game.joined();
    else game.expect(null);
  }

  function go(handle) {
    wanted = handle;
    if (link.connected) join().catch((error) => error.reason === "lost" || complain(error));
  }

  link.on("hello", () => go(wanted));
  link.on("games.list", (games) => {
    chooser.list(games);
    // The agent may show a game of this name again, to a page that outlived its server.
    if (wanted && !game.handle && games.some(({ handle }) => handle === wanted)) go(wanted);
  });
  return { show: ([handle]) => go(handle || null), hide: () => go(null) };
}
