// Facts as nodes and arrows, drawn by Cytoscape.
import { element, hint } from "dom";
import { groups } from "explorer/claims";
import { counted, typeWords } from "words";

const MOST_NODES = 250;
const MOST_LABELLED_EDGES = 60;
const READABLE = { wide: 24, narrow: 5, edgesForEachNode: 1.25, edgesOfOneNode: 8, verbLetters: 24 };
const LARGEST_ZOOM = 1.2;
const SPREADING_ROUNDS = 10;
const ARROW_ROOM = 30;
const NEIGHBOUR_ROOM = 10;

const STYLE = [
  {
    selector: "node",
    style: {
      label: "data(label)", shape: "round-rectangle", width: "data(width)", height: "data(height)", padding: 7,
      "background-color": "#34495e", color: "#fff", "font-size": 13, "text-valign": "center", "text-wrap": "wrap",
    },
  },
  { selector: "node.centre", style: { "background-color": "#ffd84d", color: "#1c2733" } },
  { selector: "node.verb", style: { "background-opacity": 0, color: "#566574", padding: 3 } },
  {
    selector: "edge",
    style: {
      width: "data(width)", "curve-style": "bezier", "target-arrow-shape": "triangle", color: "data(colour)",
      "line-color": "data(colour)", "target-arrow-color": "data(colour)", "font-size": 12, "line-opacity": 0.35,
      "text-rotation": "autorotate", "text-background-color": "#fff", "text-background-opacity": 1,
      "text-background-padding": 2, "text-events": "yes", "text-wrap": "wrap", "control-point-step-size": 70,
    },
  },
  { selector: "edge.superseded", style: { "line-style": "dashed" } },
  { selector: "edge.labelled, edge.hovered, edge.chosen", style: { label: "data(label)", "line-opacity": 1 } },
  { selector: "edge.chosen", style: { "underlay-color": "#ffd84d", "underlay-opacity": 0.6, "underlay-padding": 7 } },
];

const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: "13px Helvetica, sans-serif" });
const widthOf = (lines) => Math.max(8, ...lines.map((line) => ruler.measureText(line).width));
const wrapped = (text) => text.match(/\S.{0,19}(?=\s|$)|\S{1,20}/gu) ?? [""];

// A fact without an object ends in its own verb.
const endsOf = ({ subject, object, type }) =>
  [["entity", subject], object ? ["entity", object] : ["verb", typeWords(type), subject]].map((end) => JSON.stringify(end));

// Whether every label would fit.
export function isReadableAsDrawing(facts) {
  const nodes = new Set(facts.flatMap(endsOf)).size;
  const edges = [...new Map(facts.map((fact) => [fact.edge, fact])).values()];
  return (
    nodes <= (innerWidth < 600 ? READABLE.narrow : READABLE.wide) &&
    edges.length <= READABLE.edgesForEachNode * nodes &&
    groups(edges, endsOf).every(([, own]) => own.length <= READABLE.edgesOfOneNode) &&
    facts.every((fact) => fact.type.length <= READABLE.verbLetters)
  );
}

export class Drawing {
  constructor(claims, { open, focus }) {
    this.claims = claims;
    this.canvas = element("div", { id: "graph", role: "img", ariaLabel: "The graph. List has the same facts." });
    this.actions = { open, focus };
  }

  // The drawing is laid out only if its edges have changed.
  show(parent, facts, centre) {
    const ids = busiestNodes(facts);
    const drawn = facts.filter((fact) => endsOf(fact).every((end) => ids.has(end)));
    const left = facts.length - drawn.length;
    const note = left ? [hint(`Not drawn: ${counted(left, "fact")}. Narrow the filters, or see them under List.`)] : [];
    parent.replaceChildren(...note, this.canvas);
    this.cy ??= this.start();
    const signature = JSON.stringify([centre, drawn.map((fact) => fact.uuid)]);
    if (signature === this.signature) return;
    this.signature = signature;
    const edges = groups(drawn, (fact) => [fact.edge]).map(([key, members]) => this.edge(key, members, ids));
    this.cy.elements().remove();
    this.cy.add([...ids].map(([key, id]) => node(key, id, centre)));
    this.cy.add(edges).toggleClass("labelled", edges.length <= MOST_LABELLED_EDGES);
    this.arrange();
  }

  choose(key) {
    this.cy?.edges().forEach((edge) => void edge.toggleClass("chosen", edge.data("key") === key));
  }

  start() {
    const cy = cytoscape({ container: this.canvas, maxZoom: 2.5, autounselectify: true, style: STYLE });
    cy.on("tap", "edge", ({ target }) => this.actions.open(target.data("key")));
    cy.on("tap", "node.entity", ({ target }) => this.actions.focus(target.data("name")));
    cy.on("mouseover mouseout", "edge", ({ target, type }) => target.toggleClass("hovered", type === "mouseover"));
    new ResizeObserver(() => this.fit()).observe(this.canvas);
    return cy;
  }

  edge(key, members, ids) {
    const [first] = members;
    const [source, target] = endsOf(first).map((end) => ids.get(end));
    const isSuperseded = members.every((fact) => fact.superseded_by);
    const shared = (field) => members.every((fact) => fact[field] === first[field]) && first[field];
    const words = [first.object && typeWords(first.type), shared("role"), shared("event_date"), isSuperseded && "(superseded)"];
    const lines = words.filter(Boolean).flatMap(wrapped);
    const look = { width: 2 + Math.log2(members.length) / 2, colour: this.claims.colourOf(first.type) };
    const data = { key, source, target, label: lines.join("\n"), room: widthOf(lines), ...look };
    return { data, classes: isSuperseded ? "superseded" : "" };
  }

  arrange() {
    const { cy } = this;
    const oneForEachPair = cy.edges().filter((edge) => edge.parallelEdges()[0] === edge);
    // Starting from a circle, and not at random, gives much the same picture each time.
    cy.layout({ name: "circle" }).run();
    cy.nodes().style({ width: 40, height: 40 }); // This layout spaces oblong nodes unevenly.
    cy.nodes().union(oneForEachPair).layout({
      name: "cose", animate: false, numIter: 500, componentSpacing: 70, nodeRepulsion: () => 15000,
      idealEdgeLength: () => 45,
    }).run();
    cy.nodes().removeStyle();
    if (cy.edges(".labelled").length) this.spread();
    this.fit();
  }

  // Push the ends of each edge apart until they leave room for its label.
  spread() {
    for (let round = 0; round < SPREADING_ROUNDS; round++) {
      for (const edge of this.cy.edges(":simple")) {
        const [from, to] = [edge.source(), edge.target()];
        const [across, down] = ["x", "y"].map((axis) => to.position(axis) - from.position(axis));
        const length = Math.hypot(across, down) || 1;
        const inside = (end) =>
          (length / 2) * Math.min(end.outerWidth() / Math.abs(across), end.outerHeight() / Math.abs(down));
        // Around a busy node, labels need distance to clear each other.
        const crowd = NEIGHBOUR_ROOM * Math.min(Math.max(from.degree(), to.degree()) - 1, 20);
        const push = (inside(from) + inside(to) + edge.data("room") + ARROW_ROOM + crowd - length) / length;
        if (push <= 0 || !Number.isFinite(push)) continue;
        // The busier end stays, amid its neighbours.
        const [moved, sign] = from.degree() < to.degree() ? [from, -1] : [to, 1];
        moved.shift({ x: sign * across * push, y: sign * down * push });
      }
    }
  }

  fit() {
    if (!this.canvas.clientWidth) return;
    this.cy.resize().fit(undefined, 12);
    if (this.cy.zoom() > LARGEST_ZOOM) this.cy.zoom(LARGEST_ZOOM).center();
  }
}

// Keeping whole edges, from the busiest nodes down, leaves no node without a neighbour.
function busiestNodes(facts) {
  const ids = new Map();
  for (const fact of groups(facts, endsOf).flatMap(([, members]) => members)) {
    const missing = new Set(endsOf(fact).filter((end) => !ids.has(end)));
    if (ids.size + missing.size <= MOST_NODES) for (const end of missing) ids.set(end, `n${ids.size}`);
  }
  return ids;
}

function node(key, id, centre) {
  const [kind, name] = JSON.parse(key);
  const lines = wrapped(name);
  const data = { id, name, label: lines.join("\n"), width: widthOf(lines), height: 13 * lines.length };
  return { data, classes: kind === "entity" && name === centre ? "entity centre" : kind };
}
