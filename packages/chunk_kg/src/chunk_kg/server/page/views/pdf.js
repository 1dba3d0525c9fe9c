// One page of a PDF, with boxes over the quoted words.
import { apiAddress, get } from "api";
import { element } from "dom";
import { passage } from "passage";
import { addressOf } from "place";

// `spans` are in the content of the chunk `quoted`. Without a page's number, it is that of the first span.
export async function pdfPage(place, number, pageStarts, quoted, spans) {
  const pageAt = (offset) => Math.max(1, pageStarts.findLastIndex((start) => start <= offset) + 1);
  const ranges = spans.map(({ start, end }) => ({ start: quoted.start + start, end: quoted.start + end }));
  const quotedPages = ranges.flatMap(({ start, end }) => [pageAt(start), pageAt(end - 1)]).sort((a, b) => a - b);
  const page = Number(number ?? quotedPages[0] ?? 1);
  const here = ranges.filter(({ start, end }) => pageAt(start) <= page && page <= pageAt(end - 1));
  const address = { document: place.name, page };
  const found = await Promise.all((here.length ? here : [{}]).map((range) => get("marks", { ...address, ...range })));

  const picture = element("img", { src: apiAddress("page", address), alt: `Page ${page}. Its words are under Text.` });
  const sheet = element("div", { className: "sheet" }, picture, found.flatMap((marks) => marks.boxes).map(box));
  sheet.style.aspectRatio = found[0].aspect;

  const pageLink = (to, text) => element("a", { href: addressOf({ ...place, page: to }) }, text);
  const others = [...new Set(quotedPages)].filter((other) => other !== page);
  const isMissed = here.length > 0 && found.some((marks) => !marks.boxes.length);
  return element(
    "div",
    {},
    turner(place, page, pageStarts.length, pageLink),
    others.map((other) => element("p", { className: "caution" }, here.length ? "Part of the quote is on " : "The quote is on ", pageLink(other, `page ${other}`), ".")),
    isMissed && element("p", { className: "caution" }, "These words could not be found on the page, which may have changed:"),
    here.length > 0 && element("div", { className: isMissed ? "card" : "card when-small" }, passage(quoted, spans)),
    sheet,
  );
}

function box(fractions) {
  const made = element("div", { className: "box" });
  for (const [side, fraction] of Object.entries(fractions)) made.style[side] = `${100 * fraction}%`;
  return made;
}

function turner(place, page, pages, pageLink) {
  const input = element("input", { type: "number", min: 1, max: pages, value: page, required: true });
  const form = element("form", {}, element("label", {}, "Page ", input), ` of ${pages}`);
  form.onsubmit = (event) => {
    event.preventDefault();
    location.assign(addressOf({ ...place, page: input.value }));
  };
  const [back, on] = [page > 1 && pageLink(page - 1, "← Previous"), page < pages && pageLink(page + 1, "Next →")];
  return element("nav", { className: "pager" }, back, form, on);
}
