// One entity, and the passages that name it.
import { get } from "api";
import { element, heading, hint } from "dom";
import { passageAddress } from "links";
import { passage, sourceWords } from "passage";
import { addressOf } from "place";
import { pager } from "views/pager";
import { counted } from "words";

const PASSAGES = 25;

export async function showEntity(place, put) {
  const offset = Number(place.offset ?? 0);
  const { entity, total, passages } = await get("entity", { name: place.name, offset, limit: PASSAGES });
  const title = heading("h1", entity.name);
  const explore = element("a", { href: addressOf({ view: "explore", entity: entity.name }) }, `Explore its ${counted(entity.facts, "fact")}`);
  put(
    title,
    entity.aliases.length > 0 && hint(`Also written ${entity.aliases.join("; ")}`),
    hint(`Named in ${counted(total, "passage")}. `, entity.facts > 0 && explore),
    passages.map(card),
    pager({ view: "entity", name: entity.name }, offset, PASSAGES, total),
  );
  return title;
}

function card({ chunk, spans: places }) {
  const spans = places.map(([start, end]) => ({ start, end }));
  const source = element("a", { href: passageAddress(chunk.document, chunk.uuid, spans) }, sourceWords(chunk));
  return element("article", { className: "card" }, element("p", { className: "source" }, source), passage(chunk, spans));
}
