// The chunks that are most relevant to a text.
import { postOnce } from "api";
import { element, hint } from "dom";
import { passageAddress } from "links";
import { passage, sourceWords } from "passage";
import { showQuery } from "views/query";
import { fold } from "words";

const HITS = 20;
const SHORTEST_MARKED_WORD = 4;

export function showSearch(place, put) {
  const body = { text: place.q, limit: HITS, since: place.since, until: place.until };
  return showQuery(place, put, {
    view: "search",
    action: "Search",
    label: "Words or a question",
    guide: `You get the ${HITS} nearest passages, whether or not they answer.`,
    reply: async () => {
      const hits = await postOnce("search", body);
      if (!hits.length) return hint("Nothing found: there are no documents, or none of these dates.");
      return [hint("The nearest passages, best first."), element("ol", {}, hits.map((hit) => card(hit, place.q)))];
    },
  });
}

function card(hit, typed) {
  const source = element("a", { href: passageAddress(hit.document, hit.chunk) }, sourceWords(hit));
  const isTable = hit.content.split("\n").at(-1).includes(" | ");
  const text = passage({ content: hit.content, kind: isTable ? "table" : "text" }, typedWords(hit.content, typed));
  return element("li", { className: "card" }, element("p", { className: "source" }, source), text);
}

// Where a text has the longer words that were typed.
function typedWords(text, typed) {
  const words = fold(typed).split(" ").filter((word) => word.length >= SHORTEST_MARKED_WORD);
  const spans = [];
  let start = 0;
  for (const piece of text.split(/([\p{L}\p{N}\p{M}]+)/u)) {
    const end = start + Array.from(piece).length;
    if (words.some((word) => fold(piece).startsWith(` ${word}`))) spans.push({ start, end });
    start = end;
  }
  return spans;
}
