// The search's map. It marks where the game stands on its route, and a click goes to that moment.

import { fill, h, iconButton } from "../shell/dom.js";
import { whenChanged } from "./parts.js";

export function searchMap(game) {
  const element = h("div");
  const markers = [h("span.here"), h("span.here")];
  // The take that is drawn, and its `[frame, x, y]`, in shares of the picture.
  let route = null;

  function goToNearest({ offsetX, offsetY, target: { width, height } }) {
    const far = ([, x, y]) => Math.hypot(x * width - offsetX, y * height - offsetY);
    if (route?.spots.length) game.seek(route.spots.reduce((a, b) => (far(b) < far(a) ? b : a))[0], { take: route.take });
  }

  const draw = whenChanged(async (handle) => {
    route = null;
    if (!handle) return fill(element);
    const picture = (onclick) => h("img.pixelated", { src: `games/api/${handle}/map.png`, alt: "Where the search went, with its route", onclick });
    const large = h(
      "dialog.map",
      { "aria-label": "The search's map" },
      h(".row", h("h3", "The search's map"), h("p.quiet.grow", "Click the route to go there."), iconButton("close", "Close the map", () => large.close())),
      h(".scroll", { tabindex: 0 }, h(".chart", picture((event) => (goToNearest(event), large.close())), markers[0])),
    );
    const enlarge = { "aria-label": "Open the search's map", title: "Open the search's map", onclick: () => (game.pause(), large.showModal()) };
    fill(element, h("button.thumbnail", enlarge, h("span.chart", picture(null), markers[1])), large);
    route = await game.link.call("games.map_spots").catch(() => null);
    follow();
  });

  const place = whenChanged((spot) => {
    for (const marker of markers) {
      marker.hidden = !spot;
      if (spot) Object.assign(marker.style, { left: `${100 * spot[1]}%`, top: `${100 * spot[2]}%` });
    }
  });

  function follow() {
    const past = route && route.take === game.state?.take ? route.spots.filter(([frame]) => frame <= game.frame) : [];
    place(past.length ? past.reduce((a, b) => (b[0] > a[0] ? b : a)) : null);
  }

  game.on("state", (state) => {
    draw(state.hasMap && state.handle);
    follow();
  });
  return element;
}
