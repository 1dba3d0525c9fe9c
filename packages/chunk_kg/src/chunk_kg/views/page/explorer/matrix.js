// Subjects by objects, with the number of facts in each cell.
import { element, hint } from "dom";
import { groups } from "explorer/claims";
import { counted, number, typeWords } from "words";

const MOST_ROWS = 60;
const MOST_COLUMNS = 40;
const DENSE = { leastSide: 2, leastCells: 12, share: 0.4 };
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

const columnOf = (fact) => JSON.stringify([fact.object, !fact.object && fact.type]);

// Whether most subjects share their objects, as Districts share their topics.
export function isDense(facts) {
  const distinct = (keyOf) => new Set(facts.map(keyOf)).size;
  const [rows, columns] = [distinct((fact) => fact.subject), distinct(columnOf)];
  const cells = distinct((fact) => fact.cell);
  return (
    Math.min(rows, columns) >= DENSE.leastSide &&
    cells >= Math.max(DENSE.leastCells, DENSE.share * rows * columns, 1.5 * Math.max(rows, columns))
  );
}

export function matrix(facts, links) {
  const busiest = (keyOf, most) => groups(facts, (fact) => [keyOf(fact)]).slice(0, most);
  const rows = busiest((fact) => fact.subject, MOST_ROWS).sort(([a], [b]) => a.localeCompare(b));
  const columns = busiest(columnOf, MOST_COLUMNS);
  const largest = busiest((fact) => fact.cell, 1)[0][1].length;

  let shown = 0;
  const body = rows.map(([subject, own]) => {
    const cells = new Map(groups(own, (fact) => [columnOf(fact)]));
    const filled = columns.map(([column]) => cells.get(column) ?? []);
    shown += filled.flat().length;
    const counts = filled.map((members) => element("td", {}, members.length > 0 && cell(members, largest, links)));
    return element("tr", {}, element("th", { scope: "row" }, links.entity(subject)), counts);
  });
  const names = columns.map(([, [{ object, type }]]) =>
    element("th", { scope: "col" }, object ? links.entity(object) : element("em", {}, typeWords(type))),
  );
  const head = element("thead", {}, element("tr", {}, element("td"), names));
  const table = element("table", { className: "matrix" }, head, element("tbody", {}, body));
  moveByArrows(table);
  const left = facts.length - shown;
  return [left > 0 && hint(`Not shown: ${counted(left, "fact")}. Narrow the filters, or see them under List.`), table];
}

function cell(members, largest, links) {
  const [{ subject, object, type, cell: key }] = members;
  const link = links.evidence(key, number(members.length));
  link.title = link.ariaLabel = `${subject}, ${object ?? typeWords(type)}: ${counted(members.length, "fact")}`;
  // The middle shades are left out: neither black nor white reads on them.
  const share = members.length / Math.max(largest, 4);
  const isDark = share > 0.7;
  link.style.background = `rgb(21 88 166 / ${isDark ? 0.25 + share * 0.75 : 0.08 + share * 0.65})`;
  link.classList.toggle("dark", isDark);
  return link;
}

// The table is one stop for Tab.
function moveByArrows(table) {
  let stop = table.querySelector("tbody td a");
  for (const link of table.querySelectorAll("a")) link.tabIndex = link === stop ? 0 : -1;
  table.addEventListener("focusin", ({ target }) => {
    stop.tabIndex = -1;
    stop = Object.assign(target, { tabIndex: 0 });
  });
  table.onkeydown = (event) => {
    if (!(event.key in STEPS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [down, across] = STEPS[event.key];
    let here = event.target.closest("td, th");
    do {
      here = table.rows[here.parentElement.rowIndex + down]?.cells[here.cellIndex + across];
    } while (here && !here.querySelector("a"));
    here?.querySelector("a").focus();
  };
}
