// The page of `chunk-kg serve`: its menu, and the view that its address names.
import { forgetReplies } from "api";
import { element, fill, heading } from "dom";
import { addressOf, currentPlace, followPlaces, go } from "place";
import { StatusBar } from "status";
import { showAsk } from "views/ask";
import { showDocument } from "views/document";
import { showEntity } from "views/entity";
import { forgetGraph, showExplorer } from "views/explore";
import { showDocuments, showEntities } from "views/listings";
import { showSearch } from "views/search";

const MENU = { ask: "Ask", search: "Search", documents: "Documents", entities: "Entities", explore: "Explore" };
// Each takes the place and a function that puts content on the page, and gives the element to show first.
const VIEWS = {
  ask: showAsk,
  search: showSearch,
  documents: showDocuments,
  document: showDocument,
  entities: showEntities,
  entity: showEntity,
  explore: showExplorer,
};
const MENU_ITEM_OF = { document: "documents", entity: "entities" };

const menu = element("nav", { className: "tabs", ariaLabel: "Views" });
const main = element("main");
const statusBar = new StatusBar(() => {
  forgetReplies();
  forgetGraph();
  go(currentPlace());
});
document.body.append(element("header", {}, element("strong", {}, "Evigraph"), menu), statusBar.root, main);

let latest = null;

async function show(place) {
  latest = place;
  const view = Object.hasOwn(VIEWS, place.view) ? place.view : "ask";
  const item = MENU_ITEM_OF[view] ?? view;
  document.title = `${place.q ?? place.name ?? MENU[item]} · Evigraph`;
  const link = ([name, text]) =>
    element("a", { href: addressOf({ view: name }), ariaCurrent: name === item ? "page" : null }, text);
  fill(menu, Object.entries(MENU).map(link));
  if (view !== "explore") forgetGraph();

  function put(...content) {
    if (place !== latest) return; // The reader has gone on while this was loading.
    main.className = `view-${view}`;
    if (content.length > 1 || main.firstChild !== content[0]) fill(main, content);
  }
  statusBar.noteShown();
  try {
    return await VIEWS[view](place, put);
  } catch (error) {
    const title = heading("h1", "This cannot be shown");
    put(element("div", { className: "problem", role: "alert" }, title, error.message));
    return title;
  }
}

followPlaces(show);
