// Facts, causes and entities as text, which reads at any size and by keyboard.
import { element, inSteps } from "dom";
import { groups } from "explorer/claims";
import { causeBadges, causeSentence, factBadges } from "statements";
import { number, typeWords } from "words";

const count = (items, sign) => element("span", { className: "count" }, sign, number(items.length));

// Each fact stands once, under the busier of its two entities, or under `centre`.
export function outline(facts, centre, claims, links) {
  const ranks = new Map(groups(facts, (fact) => fact.entities).map(([name], rank) => [name, rank]));
  ranks.set(centre, -1);
  const ownerOf = (fact) => fact.entities.toSorted((a, b) => ranks.get(a) - ranks.get(b))[0];
  const owners = groups(facts, (fact) => [ownerOf(fact)]).sort(([a], [b]) => ranks.get(a) - ranks.get(b));
  return inSteps(`${links.key} outline`, element("ul", { className: "outline" }), owners, ([name, own]) => {
    const branches = groups(own, (fact) => [`${fact.subject === name} ${fact.type}`]);
    const title = name !== centre && element("h2", {}, links.entity(name));
    return element("li", {}, title, branches.map(([, members]) => branch(name, members, claims, links)));
  });
}

// An entity's neighbours by one type of fact, in one direction.
function branch(name, facts, claims, links) {
  const [{ subject, type }] = facts;
  const isOutgoing = subject === name;
  const verb = element("em", {}, isOutgoing ? `${typeWords(type)} →` : `← ${typeWords(type)}`);
  const neighbour = ([key, members]) => {
    const [{ subject, object, amount }] = members;
    const other = isOutgoing ? (object ?? (members.length === 1 && amount ? amount : "see the text")) : subject;
    const link = links.evidence(key, other, members.length > 1 && count(members, " ×"), factBadges(members));
    link.title = [subject, typeWords(type), object].filter(Boolean).join(" ");
    return element("li", {}, link);
  };
  const edges = groups(facts, (fact) => [fact.edge]);
  const neighbours = inSteps(`${links.key} ${name} ${verb.textContent}`, element("ul"), edges, neighbour);
  const made = element("div", { className: "branch" }, verb, neighbours);
  made.style.borderColor = claims.colourOf(type);
  return made;
}

export function causeList(causes, claims, links) {
  return inSteps(`${links.key} causes`, element("ul", { id: "causes", className: "rows" }), causes, (cause) => {
    const { header_path: headings, document: name } = claims.chunks[cause.effect.chunk];
    const link = links.evidence(cause.keys[0], causeSentence(cause), causeBadges(cause));
    return element("li", {}, link, element("p", { className: "source" }, headings || name));
  });
}

export function entityList(facts, links) {
  const entities = groups(facts, (fact) => fact.entities);
  const row = ([name, own]) => element("li", {}, links.entity(name), count(own));
  return inSteps(`${links.key} entities`, element("ul", { id: "entities", className: "rows" }), entities, row);
}
