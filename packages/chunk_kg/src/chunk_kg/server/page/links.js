// The addresses of documents, quotes and entities.
import { element } from "dom";
import { addressOf } from "place";

export const documentAddress = (name) => addressOf({ view: "document", name });

// `spans` are in the chunk's content. Without them the whole chunk is marked.
export function passageAddress(name, chunk, spans = []) {
  const marks = [...new Set(spans.map(({ start, end }) => `${start}-${end}`))].join();
  return addressOf({ view: "document", name, chunk, marks });
}

export function spansOf(marks, chunk) {
  if (!marks) return [{ start: 0, end: chunk.end - chunk.start }];
  return [...marks.matchAll(/(\d+)-(\d+)/g)].map(([, start, end]) => ({ start: Number(start), end: Number(end) }));
}

export const entityLink = (name) => element("a", { href: addressOf({ view: "entity", name }) }, name);
