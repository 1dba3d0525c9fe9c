// A chunk's text with its marks, and the line that says where it stands.
import { element } from "dom";

const CELL_SEPARATOR = " | ";

const lengthOf = (text) => Array.from(text).length; // Offsets count characters; JavaScript's strings do not.

// `spans` have `start` and `end`, and perhaps a `kind`. `text` begins at `offset`.
function marked(text, spans, offset = 0) {
  const characters = Array.from(text);
  const edges = spans.flatMap(({ start, end }) => [start - offset, end - offset]);
  const inner = edges.filter((edge) => 0 < edge && edge < characters.length);
  const cuts = [...new Set([0, characters.length, ...inner])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, at) => {
    const piece = characters.slice(cuts[at], end).join("");
    const over = spans.filter((span) => span.start - offset < end && end <= span.end - offset);
    return over.length ? element("mark", { className: over[0].kind ?? "" }, piece) : piece;
  });
}

function tableRows(text, spans, cellTag) {
  let offset = 0;
  return text.split("\n").map((line) => {
    const cells = line.split(CELL_SEPARATOR).map((cell) => {
      const made = element(cellTag, {}, marked(cell, spans, offset));
      offset += lengthOf(cell) + CELL_SEPARATOR.length;
      return made;
    });
    offset += "\n".length - CELL_SEPARATOR.length;
    if (cells.length === 1) Object.assign(cells[0], { colSpan: 100, className: "wide" }); // A caption, or a section's row.
    return line && element("tr", {}, cells);
  });
}

export function passage({ content, kind, lead }, spans = []) {
  if (kind === "table") {
    const head = lead && element("thead", {}, tableRows(lead, [], "th"));
    const table = element("table", {}, head, element("tbody", {}, tableRows(content, spans, "td")));
    return element("div", { className: "passage table" }, table);
  }
  const above = lead && element("p", { className: "lead" }, lead);
  const text = element("blockquote", {}, marked(content, spans));
  return element("div", { className: `passage ${kind ?? "text"}` }, above, text);
}

// Of a chunk, a quote or a hit.
export function sourceWords({ document: name, header_path: headings, page, valid_at: date }) {
  const otherDate = date && !name.includes(date) && date;
  return [name, headings, page && `page ${page}`, otherDate].filter(Boolean).join(" · ");
}
