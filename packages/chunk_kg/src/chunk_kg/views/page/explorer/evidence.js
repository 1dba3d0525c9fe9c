// The paragraphs behind an edge, a cell or a cause. Each stands once, with all its marks.
import { element, heading, hint, inSteps } from "dom";
import { groups } from "explorer/claims";
import { passage, sourceWords } from "passage";
import { badge, causeBadges, causeSentence, factBadges, factSentence } from "statements";
import { counted } from "words";

export function evidence(chosen, claims, links) {
  const paragraphs = groups(chosen, (claim) => claim.spans.map((span) => span.chunk));
  paragraphs.sort(([a], [b]) => inReadingOrder(claims.chunks[a], claims.chunks[b]));
  const card = ([uuid, own]) => {
    const chunk = claims.chunks[uuid];
    const spans = own.flatMap((claim) => claim.spans).filter((span) => span.chunk === uuid);
    const source = element("p", { className: "source" }, links.source(sourceWords(chunk), chunk, spans));
    const stated = element("ul", { className: "claims" }, statements(own, claims, links));
    return element("article", { className: "card" }, stated, source, passage(chunk, spans));
  };
  const size = `${counted(chosen.length, chosen[0].cause ? "cause" : "fact")} in ${counted(paragraphs.length, "passage")}`;
  return [title(chosen, links), hint(size), inSteps(`${links.key} ${chosen[0].keys}`, element("div"), paragraphs, card)];
}

function inReadingOrder(a, b) {
  const byDate = (a.valid_at ?? "9999").localeCompare(b.valid_at ?? "9999");
  return byDate || a.document.localeCompare(b.document) || a.order - b.order;
}

function title(chosen, links) {
  const [first] = chosen;
  if (first.cause) return heading("h2", "A cause", causeBadges(first));
  if (chosen.every((fact) => fact.type === first.type)) return heading("h2", factSentence(first, links.entity));
  return heading("h2", links.entity(first.subject), element("em", {}, " and "), links.entity(first.object));
}

// One line for the claims of a paragraph that say the same.
function statements(own, claims, links) {
  const sameness = (claim) => [JSON.stringify([claim.keys, claim.role, claim.event_date, claim.superseded_by])];
  return groups(own, sameness).map(([, same]) => {
    const [first] = same;
    const surest = Math.max(...same.map((claim) => claim.confidence));
    const times = same.length > 1 ? `${same.length} marks, best ` : "";
    const confidence = element("span", { className: "count" }, `${times}confidence ${surest.toFixed(2)}`);
    if (first.cause) return element("li", {}, causeSentence(first), causeBadges(first), " ", confidence);
    const amounts = [...new Set(same.map((fact) => fact.amount).filter(Boolean))];
    const later = claims.factsById.get(first.superseded_by);
    return element(
      "li",
      {},
      [factSentence(first), amounts.map((amount) => badge("amount", amount)), factBadges(same), " ", confidence],
      later && element("div", {}, "Later: ", links.elsewhere(later.edge, factSentence(later))),
    );
  });
}
