// Sorting, rows that open their cases, and arrow keys in heat maps.

const firstOrders = new Map();

function sortBy(heading) {
  const table = heading.closest("table");
  const body = table.tBodies[0];
  if (!firstOrders.has(table)) firstOrders.set(table, [...body.rows]);
  const reversed = { ascending: "descending", descending: "ascending" };
  const direction = reversed[heading.getAttribute("aria-sort")] ?? heading.firstChild.dataset.first;
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction);

  const rows = [...firstOrders.get(table)];
  const byRank = heading.classList.contains("rank");
  // Groups are stretches of the ranking, so their headings make sense in no other order.
  table.classList.toggle("resorted", !byRank || direction === "descending");
  if (!byRank) rows.sort(rowOrder(heading.cellIndex, direction === "ascending" ? 1 : -1));
  else if (direction === "descending") rows.reverse();
  body.append(...rows);
}

/** A row without the figure goes last in either direction. */
function rowOrder(column, sign) {
  return (first, second) => {
    const [one, other] = [first, second].map((row) => row.cells[column]?.dataset ?? {});
    const [hasOne, hasOther] = [one, other].map((data) => Boolean(data.text ?? data.value));
    if (!hasOne || !hasOther) return hasOther - hasOne;
    return (
      sign *
      (one.text ? one.text.localeCompare(other.text, "en", { numeric: true }) : one.value - other.value)
    );
  };
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("th > button")) sortBy(target.parentElement);
  else if (!target.closest("a") && getSelection().isCollapsed) {
    target.closest("tbody tr")?.querySelector("a.name")?.click();
  }
});

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** A heat map is one stop for the Tab key, however many squares it has. */
function moveWithArrows(table) {
  let stop = table.querySelector("a");
  for (const link of table.querySelectorAll("a")) link.tabIndex = link === stop ? 0 : -1;
  table.addEventListener("keydown", (event) => {
    const next =
      event.key in ARROWS && !event.altKey && nextLink(event.target.parentElement, ...ARROWS[event.key]);
    if (!next) return;
    event.preventDefault();
    stop.tabIndex = -1;
    stop = Object.assign(next, { tabIndex: 0 });
    stop.focus();
  });
}

function nextLink(square, down, across) {
  const row = square.parentElement;
  const next = row.parentElement.rows[row.sectionRowIndex + down]?.cells[square.cellIndex + across];
  return next && (next.querySelector("a") ?? nextLink(next, down, across));
}

document.querySelectorAll("table.heat").forEach(moveWithArrows);
