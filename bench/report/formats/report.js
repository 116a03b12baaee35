// Adds sorting, filtering, hover values and a download to a page that reads well without them.
// Names from the results are only ever handled as text.
"use strict";

const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const cellText = (cell) => [...cell.childNodes].map((node) => node.textContent).join(" ");

// In a column of numbers, cells that have none, such as failed cases, come last in either direction.
function sortBy(table, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const collator = new Intl.Collator("en", { numeric: true });
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, value: Number(cell.dataset.value), text: cellText(cell) };
  });
  keyed.sort((a, b) =>
    isNaN(a.value) - isNaN(b.value) ||
    sign * (isNaN(a.value) ? collator.compare(a.text, b.text) : a.value - b.value));
  table.tBodies[0].replaceChildren(...keyed.map(({ row }) => row));
}

function addFilter(table) {
  const rows = [...table.tBodies[0].rows];
  const input = create("input", { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  const count = create("output");
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = [...row.cells].map(cellText).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  });
  table.parentElement.before(input, count);
}

const ROWS_WORTH_FILTERING = 15;

for (const table of document.querySelectorAll("table")) {
  for (const heading of table.tHead.rows[0].cells) {
    const button = create("button", { type: "button", title: "Sort" });
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sortBy(table, heading));
  }
  if (table.closest("details") || table.tBodies[0].rows.length > ROWS_WORTH_FILTERING) addFilter(table);
}

const tip = document.body.appendChild(create("div", { id: "tip", hidden: true }));
const REACH = 28; // pixels; a finger rarely lands on the mark itself

function showNearest(marks, event) {
  let nearest = null;
  let least = REACH;
  for (const mark of marks) {
    const box = mark.getBoundingClientRect();
    const distance = Math.hypot(box.x + box.width / 2 - event.clientX, box.y + box.height / 2 - event.clientY);
    if (distance < least) [nearest, least] = [mark, distance];
  }
  tip.hidden = !nearest;
  if (!nearest) return;
  tip.textContent = nearest.dataset.tip;
  tip.style.left = "0";
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, room))}px`;
  tip.style.top = `${Math.max(4, event.clientY - tip.offsetHeight - 12)}px`;
}

// Pointing at a name in the key fades every other colour.
function highlight(drawing, colour) {
  for (const shape of drawing.querySelectorAll("path:not(.gridline), use")) {
    const style = getComputedStyle(shape);
    shape.classList.toggle("faded", Boolean(colour) && colour !== style.stroke && colour !== style.color);
  }
}

for (const figure of document.querySelectorAll("figure")) {
  const drawing = figure.querySelector("svg");
  const marks = drawing.querySelectorAll(".mark");
  for (const mark of marks) {
    mark.dataset.tip = mark.querySelector("title").textContent;
    mark.querySelector("title").remove(); // or the browser would show it a second time
  }
  for (const type of ["pointermove", "pointerdown"])
    drawing.addEventListener(type, (event) => showNearest(marks, event));
  drawing.addEventListener("mouseleave", () => (tip.hidden = true));
  for (const sample of figure.querySelectorAll(".key svg[color]")) {
    sample.parentElement.addEventListener("mouseenter", () => highlight(drawing, getComputedStyle(sample).color));
    sample.parentElement.addEventListener("mouseleave", () => highlight(drawing, null));
  }
}
addEventListener("scroll", () => (tip.hidden = true));

const results = JSON.parse(document.getElementById("results").textContent);
results.forEach((result, index) => {
  const name = results.length > 1 ? `results-${index + 1}.json` : "results.json";
  const href = URL.createObjectURL(new Blob([JSON.stringify(result)], { type: "application/json" }));
  const line = document.querySelector("main").appendChild(create("p", { className: "download" }));
  line.append(create("a", { href, download: name, textContent: `Save the raw data as ${name}` }));
});
