// Facts and causes in words, with what qualifies them.
import { element } from "dom";
import { typeWords } from "words";

export const badge = (kind, text) => [" ", element("span", { className: `badge ${kind}` }, text)];

// `name` turns an entity's name into text or a link.
export function factSentence({ subject, type, object }, name = (text) => element("strong", {}, text)) {
  const verb = element("em", {}, typeWords(type));
  return element("span", {}, subject && [name(subject), " "], verb, object && [" ", name(object)]);
}

// Of facts that say the same. One that is superseded is told apart from the others.
export function factBadges(facts) {
  const distinct = (field) => [...new Set(facts.map((fact) => fact[field]).filter(Boolean))];
  const superseded = facts.filter((fact) => fact.superseded_by).length;
  const share = superseded < facts.length ? `${superseded} of ${facts.length} ` : "";
  return [
    distinct("role").map((role) => badge("role", role)),
    distinct("event_date").map((date) => badge("date", `event date ${date}`)),
    superseded > 0 && badge("superseded", `${share}superseded`),
  ];
}

export function causeSentence({ cause, kind, effect }) {
  const end = (className, { content }) => element("span", { className }, content);
  return element("span", {}, end("cause", cause), " ", element("em", {}, typeWords(kind)), " ", end("effect", effect));
}

export const causeBadges = ({ inferred }) => inferred && badge("inferred", "inferred, not stated");
