// A question, its answer, and the chain of quotes that leads to it.
import { postOnce } from "api";
import { element, hint, inSteps } from "dom";
import { entityLink, passageAddress } from "links";
import { passage, sourceWords } from "passage";
import { causeBadges, causeSentence, factBadges, factSentence } from "statements";
import { showQuery } from "views/query";
import { counted } from "words";

export function showAsk(place, put) {
  return showQuery(place, put, {
    view: "ask",
    action: "Ask",
    label: "Your question",
    guide: "You get the sentences that answer it, or word that the documents do not say.",
    reply: () => postOnce("ask", { question: place.q, since: place.since, until: place.until }).then(answer),
  });
}

function answer(reply) {
  const read = counted(reply.documents, "document");
  const caution = reply.partial && element("p", { className: "caution" }, `Only ${read} had been read. Ask again when all are.`);
  if (!reply.has_evidence) {
    const verdict = reply.partial ? "Nothing found so far." : "The documents do not say.";
    return [element("h2", { id: "answer" }, verdict), caution, reply.note && hint(reply.note)];
  }
  const short = reply.answer ?? reply.answers.map((entity) => entity.name).join("; ");
  const facts = reply.answers.flatMap((entity) => entity.paths.flat());
  const quotes = reply.evidence.map((quote, at) => ({ ...quote, number: at + 1 }));
  const causes = reply.causes.map((link) => element("li", {}, causeSentence(link), causeBadges(link)));
  return [
    element("h2", { id: "answer" }, short || "No short answer, but these quotes bear on it", reply.unit && element("em", {}, ` (${reply.unit})`)),
    hint(`Probability of evidence: ${reply.p_evidence.toFixed(2)}. Choose a quote to read it in its document.`),
    caution,
    reply.note && element("p", { className: "caution" }, reply.note),
    reply.summary && element("p", {}, element("em", {}, "In the LLM's words: "), reply.summary),
    causes.length > 0 && element("ul", { className: "card causes" }, causes),
    inSteps(`quotes ${reply.question}`, element("ol", { className: "chain" }), quotes, (quote) => step(quote, facts)),
  ];
}

function step(quote, facts) {
  const stated = facts.filter(({ chunk, start, end }) => chunk === quote.chunk && start === quote.start && end === quote.end);
  const distinct = new Map(stated.map((fact) => [fact.uuid, fact]));
  const claims = [...distinct.values()].map((fact) =>
    element("p", { className: "claim" }, factSentence(fact, entityLink), factBadges([fact])),
  );
  const card = element(
    "a",
    { className: "card quote", href: passageAddress(quote.document, quote.chunk, [quote]) },
    passage({ content: quote.quote, lead: quote.lead, kind: kindOf(quote) }),
    element("p", { className: "source" }, `[${quote.number}] ${sourceWords(quote)}`),
  );
  const link = quote.link && !claims.length && element("p", { className: "claim" }, "↓ ", element("strong", {}, quote.link));
  return element("li", {}, link, claims, card);
}

// A quote does not say what kind of chunk it is from.
function kindOf({ quote, lead }) {
  if (quote.includes(" | ") && lead) return "table";
  return /\n\n|:\n/.test(quote) || lead ? "list" : "text";
}
