// The explorer: filters, a picture of what passes them, and a panel with the evidence.
import { element, fill, heading, hint } from "dom";
import { Claims } from "explorer/claims";
import { Drawing, isReadableAsDrawing } from "explorer/drawing";
import { evidence } from "explorer/evidence";
import { Filters } from "explorer/filters";
import { causeList, entityList, outline } from "explorer/lists";
import { isDense, matrix } from "explorer/matrix";
import { addressOf, currentPlace, wanted } from "place";
import { counted, number } from "words";

const PICTURES = { graph: "Graph", matrix: "Matrix", list: "List", causes: "Causes" };

const linkTo = (place, ...content) => element("a", { href: addressOf(place) }, content);
const visit = (place) => location.assign(addressOf(place));

export class Explorer {
  // `view` is a GraphView. `sourceAddress(chunk, spans)` leads to a passage in its document, if there is one.
  constructor(view, sourceAddress = null) {
    this.view = view;
    this.sourceAddress = sourceAddress;
    this.claims = new Claims(view);
    this.filters = new Filters(this.claims, view.hops);
    this.drawing = new Drawing(this.claims, {
      open: (key) => visit({ ...currentPlace(), open: key }),
      focus: (name) => visit(placeOfEntity(currentPlace(), name)),
    });
    this.title = heading("h1");
    this.status = element("p", { id: "status", className: "hint", role: "status" });
    this.tabs = element("nav", { className: "tabs", ariaLabel: "Pictures" });
    this.picture = element("div", { id: "picture", className: "scrolls" });
    this.panel = element("aside", { id: "panel", className: "scrolls" });
    const stage = element("section", { id: "stage" }, this.title, this.status, this.tabs, this.picture);
    this.root = element("div", { className: "explorer" }, this.filters.root, stage, this.panel);
    this.panel.onkeydown = ({ key }) => key === "Escape" && visit({ ...currentPlace(), open: null });
  }

  // All the hops that were asked for if they can be drawn, else the nearest.
  placeOfCentre() {
    return { entity: this.view.centre, hops: isReadableAsDrawing(this.claims.facts) && this.view.hops };
  }

  show({ open, ...place }) {
    const shown = this.claims.filtered(place);
    const links = this.linksFrom(place);
    const chosen = [...shown.facts, ...shown.causes].filter((claim) => claim.keys.includes(open));
    this.root.classList.toggle("open", chosen.length > 0);
    this.filters.show(place, shown.ofAnyType);

    // Opening evidence leaves the picture, and so the reader's place in it, as it is.
    const isNewPicture = links.key !== this.pictureKey;
    this.pictureKey = links.key;
    if (isNewPicture) this.showPicture(place, shown, links);
    this.drawing.choose(open);
    for (const link of this.picture.querySelectorAll("[data-key]")) {
      link.classList.toggle("chosen", link.dataset.key === open);
    }

    this.panel.scrollTop = 0;
    if (chosen.length) {
      fill(this.panel, linkTo(place, "← Back to the overview"), evidence(chosen, this.claims, links));
      return wanted(this.panel.querySelector("h2"));
    }
    const guide = hint("Choose a fact to read its quotes, or an entity to see its neighbours.");
    fill(this.panel, shown.facts.length > 0 && [element("h2", {}, "Entities"), guide, entityList(shown.facts, links)]);
    return this.title;
  }

  showPicture(place, { facts, causes }, links) {
    const kind = Object.hasOwn(PICTURES, place.as) ? place.as : bestPicture(facts, causes);
    fill(this.title, place.entity ?? "Knowledge graph");
    fill(this.status, `${counted(facts.length, "fact")} and ${counted(causes.length, "cause")}`);
    const tab = ([as, name]) => {
      const link = linkTo({ ...place, as }, name, as === "causes" && ` (${number(causes.length)})`);
      return Object.assign(link, { ariaCurrent: as === kind ? "page" : null });
    };
    fill(this.tabs, Object.entries(PICTURES).map(tab));

    this.picture.scrollTo(0, 0);
    if (!(kind === "causes" ? causes : facts).length) {
      const noun = kind === "causes" ? "cause" : "fact";
      const isFiltered = (kind === "causes" ? this.claims.causes : this.claims.facts).length > 0;
      fill(this.picture, hint(isFiltered ? `No ${noun} passes these filters.` : `No ${noun} has been found.`));
    } else if (kind === "graph") this.drawing.show(this.picture, facts, place.entity);
    else if (kind === "matrix") fill(this.picture, matrix(facts, links));
    else if (kind === "list") fill(this.picture, outline(facts, place.entity, this.claims, links));
    else fill(this.picture, causeList(causes, this.claims, links));
  }

  linksFrom(place) {
    return {
      key: addressOf(place),
      entity: (name) => linkTo(placeOfEntity(place, name), name),
      evidence: (key, ...content) => {
        const link = linkTo({ ...place, open: key }, content);
        link.dataset.key = key;
        return link;
      },
      elsewhere: (key, content) => linkTo({ view: place.view, open: key }, content),
      source: (text, chunk, spans) =>
        this.sourceAddress ? element("a", { href: this.sourceAddress(chunk, spans) }, text) : text,
    };
  }
}

// Dates and types hold. What was typed has served to find the entity.
const placeOfEntity = ({ view, since, until, hide }, entity) => ({ view, since, until, hide, entity });

function bestPicture(facts, causes) {
  if (!facts.length && causes.length) return "causes";
  if (isDense(facts)) return "matrix";
  return isReadableAsDrawing(facts) ? "graph" : "list";
}
