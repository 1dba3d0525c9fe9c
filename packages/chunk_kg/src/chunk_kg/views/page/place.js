// What a page shows stands in its address, so links, Back and Forward need no code of their own.

const memories = new Map();
let show;
let shownAddress = null;
let arrivals = 0;

export const currentPlace = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function addressOf(place) {
  const given = Object.entries(place).filter(([, value]) => value || value === 0);
  return given.length ? `#${new URLSearchParams(given.sort())}` : "#start"; // A bare "#" scrolls to the top.
}

// For controls that keep the focus, such as filters.
export function go(place, { replace = false } = {}) {
  const address = addressOf(place);
  const isSame = address === addressOf(currentPlace());
  history[replace || isSame ? "replaceState" : "pushState"](null, "", address);
  return arrive({ staysPut: true });
}

// For a change that the view has made by itself.
export function noteInPlace(changes) {
  shownAddress = addressOf({ ...currentPlace(), ...changes });
  history.replaceState("visited", "", shownAddress);
}

// Have `showPlace` called for each place. It may return the element that a newcomer should see.
export function followPlaces(showPlace) {
  show = showPlace;
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => arrive({ staysPut: false }));
  arrive({ staysPut: false });
}

async function arrive({ staysPut }) {
  const arrival = ++arrivals;
  if (shownAddress !== null) memories.set(shownAddress, remember());
  shownAddress = null;
  const isReturn = history.state === "visited";
  history.replaceState("visited", "");
  const target = await show(currentPlace());
  if (arrival !== arrivals) return;
  shownAddress = addressOf(currentPlace());
  if (staysPut) return;
  const memory = memories.get(shownAddress);
  if (memory && (isReturn || !target?.dataset.wanted)) restore(memory);
  else if (target) reveal(target);
}

// Marks what a link leads to, such as a quote: it is shown even if the place was left scrolled elsewhere.
export function wanted(target) {
  target.dataset.wanted = "yes";
  return target;
}

function reveal(target) {
  scrollTo(0, 0);
  if (!target.matches("input, [tabindex]")) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  const { top, bottom } = target.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight * 0.8) {
    target.scrollIntoView({ block: bottom - top > innerHeight / 2 ? "start" : "center" });
  }
}

function remember() {
  const panes = [...document.querySelectorAll(".scrolls")];
  return {
    top: scrollY,
    panes: panes.map((pane) => [pane.id, pane.scrollLeft, pane.scrollTop]),
    link: document.activeElement?.getAttribute("href"),
  };
}

function restore({ top, panes, link }) {
  const links = [...document.querySelectorAll("a")];
  links.find((other) => other.getAttribute("href") === link)?.focus({ preventScroll: true });
  for (const [id, left, paneTop] of panes) document.getElementById(id)?.scrollTo(left, paneTop);
  scrollTo(0, top);
}
