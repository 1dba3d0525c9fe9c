// Links to the passages before and after those that are shown.
import { element } from "dom";
import { addressOf } from "place";
import { number } from "words";

export function pager(place, offset, size, total) {
  if (!offset && total <= size) return null;
  const link = (to, text) => element("a", { href: addressOf({ ...place, offset: to }) }, text);
  const last = Math.min(offset + size, total);
  return element(
    "nav",
    { className: "pager" },
    offset > 0 && link(Math.max(offset - size, 0), "← Earlier"),
    element("span", { className: "count" }, `Passages ${number(offset + 1)} to ${number(last)} of ${number(total)}`),
    last < total && link(last, "Later →"),
  );
}
