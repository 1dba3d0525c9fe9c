// The facts and causes of a page, and which of them pass the filters.
import { fold, matcher, typeWords } from "words";

const COLOURS = ["#1f77b4", "#c45400", "#178060", "#c2185b", "#7552b5", "#8c6d1f", "#00838f", "#5d6d7e"];

// Groups of the items that share a key, the largest first.
export function groups(items, keysOf) {
  const found = new Map();
  for (const item of items) {
    for (const key of new Set(keysOf(item))) {
      if (!found.has(key)) found.set(key, []);
      found.get(key).push(item);
    }
  }
  return [...found].sort((a, b) => b[1].length - a[1].length);
}

export const hiddenTypes = (place) => new Set(place.hide ? place.hide.split(",") : []);

// A claim is a fact or a cause. Each has `entities`, the `spans` that state it, and the `keys` that open it.
export class Claims {
  constructor({ facts, causes, chunks, aliases }) {
    this.chunks = chunks;
    this.aliases = new Map(Object.entries(aliases));
    this.foldedNames = new Map();
    this.facts = facts.map((fact) => this.asFactClaim(fact));
    this.causes = causes.map((cause) => this.asCauseClaim(cause));
    this.factsById = new Map(this.facts.map((fact) => [fact.uuid, fact]));
    this.types = groups(this.facts, (fact) => [fact.type]).map(([type]) => type);
  }

  asFactClaim(fact) {
    const entities = [fact.subject, fact.object].filter(Boolean);
    const edge = JSON.stringify([fact.subject, fact.object, fact.type]);
    // A fact without an object ends in its own verb.
    const cell = fact.object ? JSON.stringify([fact.subject, fact.object]) : edge;
    const words = this.namesFolded(entities) + fold(`${typeWords(fact.type)} ${fact.role ?? ""}`);
    return { ...fact, entities, edge, cell, keys: [edge, cell], spans: [fact], words };
  }

  asCauseClaim(link) {
    const spans = [{ ...link.cause, kind: "cause" }, { ...link.effect, kind: "effect" }];
    const key = spans.map(({ chunk, start, end }) => `${chunk}:${start}-${end}`).join(link.kind);
    const texts = spans.flatMap((span) => [span.content, this.chunks[span.chunk].header_path]);
    return { ...link, keys: [key], spans, words: this.namesFolded(link.entities) + fold(texts.join(" ")) };
  }

  namesFolded(names) {
    for (const name of names.filter((name) => !this.foldedNames.has(name))) {
      this.foldedNames.set(name, fold([name, ...(this.aliases.get(name) ?? [])].join(" ")));
    }
    return names.map((name) => this.foldedNames.get(name)).join("");
  }

  colourOf(type) {
    return COLOURS[this.types.indexOf(type) % COLOURS.length];
  }

  // `ofAnyType` passes all filters but the types', so that each type's count says what ticking it gives.
  filtered(place) {
    const matches = matcher(place.find);
    const isInPeriod = (claim) => {
      const date = this.chunks[claim.spans.at(-1).chunk].valid_at;
      return (!place.since || (date && date >= place.since)) && (!place.until || (date && date <= place.until));
    };
    const [facts, causes] = [this.facts.filter(isInPeriod), this.causes.filter(isInPeriod)];
    const near = place.entity && namesNear(place.entity, Number(place.hops ?? 1), facts);
    const passes = (claim) => matches(claim.words) && (!near || claim.entities.some((name) => near.has(name)));
    const ofAnyType = facts.filter(passes);
    const hidden = hiddenTypes(place);
    return { ofAnyType, facts: ofAnyType.filter((fact) => !hidden.has(fact.type)), causes: causes.filter(passes) };
  }
}

// The entities whose own facts lie within `hops` of `entity`.
function namesNear(entity, hops, facts) {
  const names = new Set([entity]);
  for (let hop = 1; hop < Math.min(hops, facts.length + 1); hop++) {
    const reached = facts.filter((fact) => fact.entities.some((name) => names.has(name)));
    for (const name of reached.flatMap((fact) => fact.entities)) names.add(name);
  }
  return names;
}
