// Users' text reaches the page only as text nodes and canvas labels, never as markup.
"use strict";

const MOST_NODES = 250;
const MOST_LABELLED_EDGES = 60;
const DENSE = 2.5; // Linked pairs for each node.
const ITEMS_AT_A_TIME = 100;
const COLOURS = ["#1f77b4", "#d95f02", "#1b9e77", "#c2185b", "#7552b5", "#8c6d1f", "#00838f", "#5d6d7e"];

const { centre, claims, chunks } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const words = (type) => type.toLowerCase().replaceAll("_", " ");
const shorten = (text) => (text.length > 60 ? `${Array.from(text).slice(0, 57).join("")}…` : text);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const largestFirst = (groups) => [...groups].sort((a, b) => b[1].length - a[1].length);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function groupBy(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
}

// ---- Filters

const types = largestFirst(groupBy(claims, (claim) => [claim.type]));
const colours = new Map(types.map(([type], place) => [type, COLOURS[place % COLOURS.length]]));
const boxes = types.map(([type, members]) => {
  // Causes join sentences, which would bury the entities.
  const checked = !members[0].causal || claims.every((claim) => claim.causal);
  const box = element("input", { type: "checkbox", value: type, checked });
  box.style.accentColor = colours.get(type);
  byId("types").append(element("label", {}, box, words(type), element("span", { className: "count" }, members.length)));
  return box;
});

function filteredClaims() {
  const chosen = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
  const [since, until, name] = ["since", "until", "name"].map((id) => byId(id).value.trim().toLowerCase());
  return claims.filter(
    ({ type, date, source, target }) =>
      chosen.has(type) &&
      (!since || (date && date >= since)) &&
      (!until || (date && date <= until)) &&
      [source, target].some((end) => end?.toLowerCase().includes(name)),
  );
}

// ---- Drawing

const cy = cytoscape({
  container: byId("graph"),
  maxZoom: 2.5,
  style: [
    {
      selector: "node",
      style: {
        label: "data(label)", shape: "round-rectangle", width: "data(width)", height: "data(height)", padding: 7,
        "background-color": "#34495e", color: "#fff", "font-size": 13, "text-valign": "center",
        "text-wrap": "wrap",
      },
    },
    { selector: "node.centre", style: { "background-color": "#ffd84d", color: "#1c2733" } },
    { selector: "node.statement", style: { "background-color": "#e4e9ef", color: "#1c2733", "font-size": 11 } },
    { selector: "node.open", style: { "background-opacity": 0, color: "#566574", "font-size": 12, padding: 3 } },
    {
      selector: "edge",
      style: {
        width: "data(width)", "curve-style": "bezier", "target-arrow-shape": "triangle", color: "data(colour)",
        "line-color": "data(colour)", "target-arrow-color": "data(colour)", "font-size": 12, "line-opacity": 0.35,
        "text-rotation": "autorotate", "text-background-color": "#fff", "text-background-opacity": 1,
        "text-background-padding": 2, "text-events": "yes",
      },
    },
    { selector: "edge.labelled, edge.hovered, edge:selected", style: { label: "data(label)", "line-opacity": 1 } },
    { selector: "edge:selected", style: { "underlay-color": "#ffd84d", "underlay-opacity": 0.6, "underlay-padding": 7 } },
  ],
});

// A fact without an object ends in its own verb.
function endsOf({ source, target, type, causal }) {
  const kind = causal ? "statement" : "entity";
  const far = target === null ? ["open", words(type), source] : [kind, target];
  return [[kind, source], far].map((end) => JSON.stringify(end));
}

const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: "13px Helvetica, sans-serif" });

function nodeElement([key, id]) {
  const [kind, name] = JSON.parse(key);
  const lines = shorten(name).match(/\S.{0,19}(?=\s|$)|\S{1,20}/gu) ?? [""];
  const size = { width: Math.max(8, ...lines.map((line) => ruler.measureText(line).width)), height: 13 * lines.length };
  return { data: { id, name, label: lines.join("\n"), ...size }, classes: name === centre ? "centre" : kind };
}

function draw() {
  const shown = filteredClaims();
  const nodes = largestFirst(groupBy(shown, endsOf));
  // Keeping whole edges, from the busiest nodes down, leaves no node without a neighbour.
  const ids = new Map();
  for (const claim of nodes.flatMap(([, members]) => members)) {
    const missing = endsOf(claim).filter((end) => !ids.has(end));
    if (ids.size + missing.length <= MOST_NODES) for (const end of new Set(missing)) ids.set(end, `n${ids.size}`);
  }
  const drawn = shown.filter((claim) => endsOf(claim).every((end) => ids.has(end)));
  const edges = largestFirst(groupBy(drawn, (claim) => [endsOf(claim) + claim.type])).map(([, members]) => {
    const [source, target] = endsOf(members[0]).map((end) => ids.get(end));
    const { type } = members[0];
    const width = 2 + Math.log2(members.length) / 2;
    const label = members[0].target === null ? "" : words(type);
    return { data: { source, target, width, label, colour: colours.get(type) }, scratch: { members } };
  });
  cy.elements().remove();
  cy.add([...ids].map(nodeElement));
  cy.add(edges).toggleClass("labelled", edges.length <= MOST_LABELLED_EDGES);
  arrange();
  const rest = shown.length - drawn.length;
  byId("status").textContent =
    `${counted(drawn.length, "quote")} on ${counted(edges.length, "edge")}` +
    (rest ? `; narrow the filters to see ${rest.toLocaleString("en")} more` : "");
  listEdges();
}

function arrange() {
  const oneForEachPair = cy.edges().filter((edge) => edge.parallelEdges()[0] === edge);
  if (oneForEachPair.length > DENSE * cy.nodes().length) {
    // Forces would pull a dense graph into one heap, so subjects go left and objects right.
    const subjects = cy.nodes().filter((node) => node.outdegree() >= node.indegree());
    const height = 46 * Math.max(subjects.length, cy.nodes().length - subjects.length);
    [subjects, cy.nodes().not(subjects)].forEach((column, side) =>
      column.positions((_, row) => ({ x: side * height * 0.8, y: ((row + 0.5) * height) / column.length })),
    );
    cy.fit(undefined, 20);
  } else {
    // Starting from a circle, and not at random, gives much the same picture each time.
    cy.layout({ name: "circle" }).run();
    cy.nodes().style({ width: 50, height: 50 }); // This layout spaces oblong nodes unevenly.
    cy.nodes().union(oneForEachPair).layout({
      name: "cose", animate: false, numIter: 500, componentSpacing: 50, idealEdgeLength: () => 60,
      nodeRepulsion: () => 40000,
    }).run();
    cy.nodes().removeStyle();
    cy.fit(undefined, 30);
  }
  if (cy.zoom() > 1.3) cy.zoom(1.3).center();
}

// ---- The panel

const sentence = ({ source, type, target }) =>
  element("span", {}, `${source} `, element("em", {}, words(type)), target === null ? "" : ` ${target}`);

function appendInSteps(list, items, render) {
  list.append(...items.slice(0, ITEMS_AT_A_TIME).map(render));
  const rest = items.slice(ITEMS_AT_A_TIME);
  if (rest.length) {
    const more = element("button", {}, `Show more (${rest.length} left)`);
    more.onclick = () => (more.remove(), appendInSteps(list, rest, render));
    list.append(more);
  }
  return list;
}

function showPanel(title, withWayBack, ...content) {
  const back = element("button", { className: "back", onclick: () => listEdges() }, "← All edges");
  byId("panel").replaceChildren(...(withWayBack ? [back] : []), element("h2", {}, title), ...content);
  byId("panel").scrollTop = 0;
}

function listEdges(node) {
  cy.edges().unselect();
  const edges = node ? node.connectedEdges() : cy.edges();
  const item = (edge) => {
    const members = edge.scratch("members");
    const count = element("span", { className: "count" }, members.length > 1 ? ` ×${members.length}` : "");
    return element("li", {}, element("button", { onclick: () => openEdge(edge) }, sentence(members[0])), count);
  };
  const hint = edges.length ? "Choose an edge to read its quotes." : "Nothing passes these filters.";
  const list = appendInSteps(element("ul", {}), edges.toArray(), item);
  showPanel(node ? node.data("name") : "Edges", node, element("p", { className: "hint" }, hint), list);
}

function highlighted(content, quotes) {
  const characters = Array.from(content); // Offsets count characters, and JavaScript's strings do not.
  const cuts = [...new Set([0, characters.length, ...quotes.flatMap((q) => [q.start, q.end])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, place) => {
    const text = characters.slice(cuts[place], end).join("");
    return quotes.some((quote) => quote.start < end && end <= quote.end) ? element("mark", {}, text) : text;
  });
}

function card({ quotes, date, notes, confidence }) {
  const passages = [...groupBy(quotes, (quote) => [quote.chunk])].flatMap(([uuid, within]) => {
    const { document: name, header_path: headings, page, content } = chunks[uuid];
    const place = [name, headings, page && `page ${page}`, date, ...notes, `confidence ${confidence.toFixed(2)}`];
    return [
      element("p", { className: "source" }, place.filter(Boolean).join(" · ")),
      element("blockquote", {}, ...highlighted(content, within)),
    ];
  });
  return element("article", {}, ...passages);
}

function openEdge(edge) {
  cy.edges().unselect();
  edge.select();
  const members = edge.scratch("members");
  showPanel(sentence(members[0]), true, appendInSteps(element("div", {}), members, card));
}

// ---- Events

cy.on("tap", ({ target }) => (target === cy ? listEdges() : target.isEdge() ? openEdge(target) : listEdges(target)));
cy.on("mouseover mouseout", "edge", ({ target, type }) => target.toggleClass("hovered", type === "mouseover"));
byId("filters").oninput = draw;
byId("filters").onsubmit = (event) => event.preventDefault();
for (const [id, checked] of [["all", true], ["none", false]]) {
  byId(id).onclick = () => {
    for (const box of boxes) box.checked = checked;
    draw();
  };
}
draw();
