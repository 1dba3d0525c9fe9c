// The form of filters. It is built once, so that a control keeps the focus while the page changes.
import { afterTyping, button, element, fill } from "dom";
import { hiddenTypes } from "explorer/claims";
import { addressOf, currentPlace, go } from "place";
import { number, typeWords } from "words";

const FILTERS = ["find", "entity", "since", "until", "hide"];
const LEAST_HOPS_OFFERED = 3;

const field = (name, control) => element("label", { className: "field" }, name, control);
const change = (filters, options) => go({ ...currentPlace(), open: null, ...filters }, options);

export class Filters {
  constructor(claims, mostHops) {
    this.find = element("input", { type: "search", placeholder: "Name, role or cause" });
    this.since = element("input", { type: "date" });
    this.until = element("input", { type: "date" });
    this.isTyping = {};
    for (const name of ["find", "since", "until"]) {
      // Refining what was typed is one step for Back.
      const apply = () => change({ [name]: this[name].value }, { replace: Boolean(currentPlace()[name]) });
      this.isTyping[name] = afterTyping(this[name], apply);
    }
    const choices = Array.from({ length: Math.max(mostHops, LEAST_HOPS_OFFERED) }, (_, at) => at + 1);
    this.hops = element("select", {}, choices.map((hops) => element("option", {}, hops)));
    this.hops.onchange = () => change({ hops: this.hops.value });
    this.clear = element("a", { id: "clear" }, "Clear all filters");
    this.types = claims.types.map((type) => this.typeRow(type, claims.colourOf(type)));

    const all = button("all", () => change({ hide: null }));
    const none = button("none", () => change({ hide: claims.types.join() }));
    const rows = element("div", { id: "types" }, this.types.map(({ label }) => label));
    const details = element(
      "details",
      { open: matchMedia("(min-width: 901px)").matches },
      element("summary", {}, "More filters"),
      field("Hops from the entity", this.hops),
      field("From", this.since),
      field("Until", this.until),
      element("fieldset", {}, element("legend", {}, "Types of fact", all, none), rows),
    );
    this.root = element("form", { id: "filters", ariaLabel: "Filters", onsubmit: (event) => event.preventDefault() });
    fill(this.root, field("Find", this.find), this.clear, details);
  }

  typeRow(type, colour) {
    const box = element("input", { type: "checkbox" });
    box.style.accentColor = colour;
    box.onchange = () => {
      const unticked = this.types.filter((row) => !row.box.checked);
      change({ hide: unticked.map((row) => row.type).join() });
    };
    const count = element("span", { className: "count" });
    return { type, box, count, label: element("label", {}, box, typeWords(type), count) };
  }

  show(place, factsOfAnyType) {
    for (const name of ["find", "since", "until"]) {
      const value = place[name] ?? "";
      if (!this.isTyping[name]() && this[name].value !== value) this[name].value = value;
    }
    this.hops.value = place.hops ?? "1";
    this.hops.parentElement.hidden = !place.entity;
    this.clear.href = addressOf({ view: place.view });
    this.clear.hidden = !FILTERS.some((name) => place[name]);

    const counts = new Map();
    for (const { type } of factsOfAnyType) counts.set(type, (counts.get(type) ?? 0) + 1);
    const hidden = hiddenTypes(place);
    for (const { type, box, count, label } of this.types) {
      box.checked = !hidden.has(type);
      count.textContent = number(counts.get(type) ?? 0);
      label.hidden = !counts.has(type);
    }
  }
}
