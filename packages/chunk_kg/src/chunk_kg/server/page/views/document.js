// A document with a quote marked in it: as its stored text or, for a PDF, on its pages.
import { get } from "api";
import { element, heading } from "dom";
import { spansOf } from "links";
import { passage } from "passage";
import { addressOf, wanted } from "place";
import { pager } from "views/pager";
import { pdfPage } from "views/pdf";

const CHUNKS = 60;
const HEADING_SEPARATOR = " > ";

export async function showDocument(place, put) {
  const { name, chunk: uuid, marks, offset } = place;
  const part = await get("document", { name, limit: CHUNKS, ...(offset ? { offset } : { chunk: uuid }) });
  const quoted = part.chunks.find((chunk) => chunk.uuid === uuid);
  const spans = quoted ? spansOf(marks, quoted) : [];
  const base = { view: "document", name, chunk: uuid, marks };

  const isPdf = part.document.file_type === "pdf";
  let body = null;
  let caution = null;
  if (isPdf && place.as !== "text") {
    try {
      body = await pdfPage(base, place.page, part.page_starts, quoted, spans);
    } catch (error) {
      caution = element("p", { className: "caution" }, `The page cannot be shown (${error.message}). This is the stored text.`);
    }
  }
  const isText = body === null;
  const turn = () => pager({ ...base, as: "text" }, part.offset, CHUNKS, part.total);
  body ??= element("div", { className: "document" }, turn(), storedText(part.chunks, quoted, spans), turn());

  const tab = (text, as, isCurrent) =>
    element("a", { href: addressOf({ ...base, as }), ariaCurrent: isCurrent ? "page" : null }, text);
  const tabs = isPdf && element("nav", { className: "tabs" }, tab("Pages", null, !isText), tab("Text", "text", isText));
  const date = part.document.document_date;
  const title = heading("h1", name, date && !name.includes(date) && element("em", {}, ` ${date}`));
  put(title, tabs, caution, body);
  const mark = body.querySelector(".box") ?? body.querySelector("mark");
  return mark ? wanted(mark) : title;
}

function storedText(chunks, quoted, spans) {
  return chunks.map((chunk, at) => {
    const earlier = chunks[at - 1];
    const headings = chunk.header_path.split(HEADING_SEPARATOR);
    const above = earlier?.header_path.split(HEADING_SEPARATOR) ?? [];
    const firstNew = headings.findIndex((text, level) => text !== above[level]);
    const opened = headings.map((text, level) => firstNew >= 0 && level >= firstNew && text && element(`h${Math.min(level + 2, 6)}`, {}, text));
    const page = chunk.page && chunk.page !== earlier?.page && element("p", { className: "page-number" }, `Page ${chunk.page}`);
    // A lead repeats the text above it, but a table's may be all there is of its headers.
    const lead = chunk.kind === "table" || !earlier ? chunk.lead : "";
    return [page, opened, passage({ ...chunk, lead }, chunk === quoted ? spans : [])];
  });
}
