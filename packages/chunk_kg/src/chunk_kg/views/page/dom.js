// Users' text reaches a page only through `element`, as text nodes, and never as markup.

const ITEMS_AT_A_TIME = 60;
const PAUSE_MILLISECONDS = 300;

const isContent = (child) => child !== null && child !== undefined && child !== false && child !== "";

export function element(tag, properties = {}, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), ...children);
}

// Children may be nested in arrays. Those that are null or false are left out.
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity).filter(isContent)) parent.append(child);
  return parent;
}

export const hint = (...text) => element("p", { className: "hint" }, text);
export const button = (text, onclick) => element("button", { type: "button", onclick }, text);
export const heading = (tag, ...text) => element(tag, { tabIndex: -1 }, text);

const shownCounts = new Map();

// A long list grows on request. Drawn again under the same `key`, it is as long as it was left.
export function inSteps(key, list, items, render) {
  let shown = 0;
  const more = button("", () => {
    const last = list.lastElementChild;
    showUpTo(shown + ITEMS_AT_A_TIME);
    last.nextElementSibling.querySelector("a")?.focus();
  });
  function showUpTo(count) {
    list.append(...items.slice(shown, count).map(render));
    shown = count;
    shownCounts.set(key, count);
    more.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
    if (shown >= items.length) more.remove();
  }
  const whole = element("div", { className: "steps" }, list, more);
  showUpTo(shownCounts.get(key) ?? ITEMS_AT_A_TIME);
  return whole;
}

// Call `act` when the typing pauses. The result tells whether a call is still to come.
export function afterTyping(input, act) {
  let timer = null;
  function now() {
    clearTimeout(timer);
    timer = null;
    if (input.isConnected) act();
  }
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(now, PAUSE_MILLISECONDS);
  });
  input.addEventListener("keydown", ({ key }) => key === "Enter" && now());
  return () => timer !== null;
}
