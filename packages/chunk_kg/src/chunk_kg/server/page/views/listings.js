// All documents, and all entities.
import { get } from "api";
import { afterTyping, element, fill, heading, hint, inSteps } from "dom";
import { documentAddress, entityLink } from "links";
import { addressOf, noteInPlace } from "place";
import { counted, fold, matcher, number } from "words";

export async function showDocuments(place, put) {
  const rows = (await get("documents")).map(({ name, file_type: type, document_date: date, metadata }) => ({
    link: () => element("a", { href: documentAddress(name) }, name),
    details: [type.toUpperCase(), date, ...Object.entries(metadata).map(fieldWords)],
    name,
  }));
  return showListing(place, put, "Documents", rows);
}

const fieldWords = ([field, value]) => `${field}: ${typeof value === "object" ? JSON.stringify(value) : value}`;

export async function showEntities(place, put) {
  const entities = (await get("entities")).sort((a, b) => b.facts - a.facts);
  const rows = entities.map(({ name, aliases, facts }) => ({
    link: () => entityLink(name),
    details: [facts && counted(facts, "fact"), aliases.length && `also ${aliases.join("; ")}`],
    name,
  }));
  return showListing(place, put, "Entities", rows);
}

function showListing(place, put, title, rows) {
  for (const row of rows) {
    row.details = row.details.filter(Boolean).join(" · ");
    row.words = fold(`${row.name} ${row.details}`);
  }
  const find = element("input", { type: "search", value: place.find ?? "", ariaLabel: "Find", placeholder: "Find" });
  const list = element("div");
  function showRows() {
    const matches = matcher(find.value);
    const found = rows.filter((row) => matches(row.words));
    const item = (row) => element("li", {}, row.link(), " ", element("span", { className: "source" }, row.details));
    const key = addressOf({ view: place.view, find: find.value });
    const size = found.length < rows.length ? `${number(found.length)} of ${number(rows.length)}` : `${number(rows.length)} in all`;
    fill(list, hint(size), inSteps(key, element("ul", { className: "rows" }), found, item));
  }
  afterTyping(find, () => {
    noteInPlace({ find: find.value });
    showRows();
  });
  showRows();
  const top = heading("h1", title);
  put(top, element("div", { className: "query" }, find), list);
  return top;
}
