// The explorer, over the server's graph.
import { get } from "api";
import { hint } from "dom";
import { Explorer } from "explorer/explorer";
import { passageAddress } from "links";

let explorer = null;

export function forgetGraph() {
  explorer = null;
}

export async function showExplorer(place, put) {
  const part = explorer?.view;
  const isOutside = part?.centre && (part.centre !== place.entity || part.hops < Number(place.hops ?? 1));
  if (!explorer || isOutside) {
    put(hint("Loading the graph…"));
    explorer = new Explorer(await graphFor(place), (chunk, spans) => passageAddress(chunk.document, chunk.uuid, spans));
  }
  put(explorer.root);
  return explorer.show(place);
}

// The server refuses a whole graph that is too large. An entity's part of it may still be shown.
async function graphFor({ entity, hops = 1 }) {
  try {
    return await get("graph");
  } catch (error) {
    if (!entity) throw new Error(`${error.message}. You can choose an entity under Entities.`);
    return get("graph", { entity, hops });
  }
}
