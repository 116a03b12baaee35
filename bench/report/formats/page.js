
// The reader's choice of contenders and baseline, and the handling of tables and figures. Every figure, ratio and
// verdict comes from the program; this only picks which of them to show.

const create = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const stored = (id) => JSON.parse(document.getElementById(id).textContent);
const { contenders, plots, baseline: ownBaseline, longestBar } = stored("drawing");
const names = contenders.map(({ name }) => name);
for (const series of Object.values(plots).flatMap((plot) => plot.series))
  series.marks = series.marks.map(([x, y, low, high, place, tick, text, ratios]) => ({ x, y, low, high, place, tick, text, ratios }));

// Contenders are known by their index. Whatever has none, such as an attach policy, is always shown.
const choice = {
  hidden: new Set(),
  baseline: -1,
  longestBar,
  get baselineName() { return names[this.baseline]; },
  shows(contender) { return !this.hidden.has(contender) || contender === this.baseline; },

  // What to write beside each value of one comparison.
  details(items) {
    const known = items.filter(({ contender, value, ratios }) => ratios && Number.isFinite(value) && this.shows(contender));
    const competing = known.filter(({ contender }) => !contenders[contender]?.isLimit)
      .sort((a, b) => a.value - b.value || a.contender - b.contender);
    const best = competing.length > 1 ? competing[0] : null;
    const reference = this.baseline < 0 ? competing[0] : known.find(({ contender }) => contender === this.baseline);
    return items.map((item) => ({
      isBest: item === best,
      ratio: reference && item.value / reference.value,
      text: item !== reference ? item.ratios?.split("|")[items.indexOf(reference)] ?? "" : this.baseline >= 0 ? "baseline" : best ? "best" : "",
    }));
  },
};
const refreshers = [];

// Tables

const ROWS_WORTH_FILTERING = 20;
const cellText = (cell) => [...cell.childNodes].map((node) => node.textContent).join(" ").replace(/(?<=\d),(?=\d{3})/g, "");

// "attachLists" finds attach_lists, and "4096" finds 4,096 but not 40,960.
const searchWords = (text) => text.toLowerCase().replace(/(?<=\d),(?=\d{3})|_/g, "").split(/[\s,;:=()]+/).filter(Boolean);
const matches = (words, word) => words.some((each) => (/^\d+$/.test(word) ? each === word || each.endsWith(`-${word}`) : each.includes(word)));

// In a column of numbers, cells that have none, such as failed cases, come last in either direction.
function sortBy(table, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const collator = new Intl.Collator("en", { numeric: true });
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, value: Number(cell.dataset.value), text: cellText(cell) };
  });
  keyed.sort((a, b) =>
    isNaN(a.value) - isNaN(b.value) || sign * (isNaN(a.value) ? collator.compare(a.text, b.text) : a.value - b.value));
  table.tBodies[0].replaceChildren(...keyed.map(({ row }) => row));
}

function showRatios(rows, column) {
  const items = rows.map(({ row, contender }) => {
    const cell = row.cells[column];
    return { cell, contender, value: Number(cell.dataset.value), ratios: cell.dataset.ratios };
  });
  choice.details(items).forEach(({ text, ratio, isBest }, index) => {
    const { cell, ratios } = items[index];
    if (!ratios) return;
    cell.lastChild.textContent = text;
    cell.classList.toggle("best", isBest);
    cell.style.setProperty("--ratio", ratio > 0 && isFinite(ratio) ? ratio : 1);
  });
}

for (const table of document.querySelectorAll("table")) {
  const headings = [...table.tHead.rows[0].cells];
  for (const heading of headings) {
    heading.prepend(create("button", { className: "sort", ariaLabel: `Sort by ${cellText(heading)}` }));
    heading.addEventListener("click", (event) => event.target.closest("a") || sortBy(table, heading));
  }
  const rows = [...table.tBodies[0].rows].map((row) =>
    ({ row, contender: Number(row.querySelector("[data-contender]")?.dataset.contender ?? -1) }));
  const input = create("input", { type: "search", placeholder: "Filter, as in: realloc 4096 system", ariaLabel: "Filter rows" });
  const count = create("output");
  if (table.closest("details.table") || rows.length > ROWS_WORTH_FILTERING) table.parentElement.before(input, count);

  // Measured values and counts are not searched, or a number would match them by chance.
  const isSearched = (cell) => cell.className === "failed" || (!cell.dataset.value && cell.firstChild?.nodeName !== "SMALL");
  const filter = () => {
    const wanted = searchWords(input.value);
    for (const item of rows) {
      if (wanted.length) item.words ??= searchWords([...item.row.cells].filter(isSearched).map(cellText).join(" "));
      item.row.hidden = !choice.shows(item.contender) || !wanted.every((word) => matches(item.words, word));
    }
    count.value = `${rows.filter(({ row }) => !row.hidden).length} of ${rows.length} rows`;
  };
  input.addEventListener("input", filter);
  refreshers.push(filter);
  if (table.querySelector("[data-ratios]")) refreshers.push(() => headings.forEach((_, column) => showRatios(rows, column)));
}

// Figures

const tip = document.body.appendChild(create("div", { id: "tip", role: "status", hidden: true }));
const fileOf = (text, type) => URL.createObjectURL(new Blob([text], { type }));

function showTip(svg, stop) {
  svg.querySelector(".guide")?.remove();
  tip.hidden = !stop;
  if (!stop) return;
  if (stop.box) stroke(svg, `M${stop.x},${stop.box.top}V${stop.box.bottom}`, "currentColor", { class: "guide", opacity: 0.5 });
  tip.replaceChildren(create("b", {}, stop.title), ...stop.rows.map(([series, text]) =>
    create("div", { style: `border-color: ${series.colour}` }, stop.box ? `${series.label}: ${text}` : text)));
  const frame = svg.getBoundingClientRect();
  const x = frame.x + (stop.x ?? frame.width / 3);
  tip.style.left = "0";
  const [width, room] = [tip.offsetWidth, document.documentElement.clientWidth];
  tip.style.left = `${Math.max(4, x + width + 20 < room ? x + 16 : x - width - 16)}px`;
  tip.style.top = `${Math.max(4, Math.min(frame.y + (stop.y ?? 0) + 14, innerHeight - tip.offsetHeight - 4))}px`;
}

function setUpFigure(figure) {
  const plot = plots[figure.dataset.plot];
  const holder = create("div", { className: "drawing", tabIndex: 0, role: "group", ariaLabel: `${plot.title}. The arrow keys read its values.` });
  let [drawn, drawnFor, at] = [null, "", -1];
  const draw = () => {
    const width = holder.clientWidth;
    const height = figure.matches(".enlarged") ? innerHeight - 150 : Math.min(440, Math.max(320, width * 0.55));
    const key = [width, height, choice.baseline, ...choice.hidden].join();
    if (!holder.checkVisibility() || !width || key === drawnFor) return;
    [drawn, drawnFor] = [drawPlot(plot, choice, width, height), key];
    holder.replaceChildren(drawn.svg);
  };
  const stopAt = (index) => drawn && showTip(drawn.svg, drawn.stops[(at = index)]);
  const point = (event) => {
    const frame = drawn.svg.getBoundingClientRect();
    const [x, y] = [event.clientX - frame.x, event.clientY - frame.y];
    const distances = drawn.stops.map((stop) => Math.hypot((stop.x ?? x) - x, (stop.y ?? y) - y));
    stopAt(event.target.matches(".name") ? -1 : distances.indexOf(Math.min(...distances)));
  };
  const enlarge = create("button", { textContent: "Enlarge", onclick() {
    enlarge.textContent = figure.classList.toggle("enlarged") ? "Close" : "Enlarge";
    draw();
  } });
  const save = create("button", { textContent: "Save", onclick() {
    const picture = new XMLSerializer().serializeToString(drawPlot(plot, choice, 900, 480, true).svg);
    create("a", { href: fileOf(picture, "image/svg+xml"), download: `${figure.dataset.plot}.svg` }).click();
  } });
  for (const type of ["pointermove", "pointerdown"]) holder.addEventListener(type, point);
  for (const type of ["mouseleave", "blur"]) holder.addEventListener(type, () => stopAt(-1));
  figure.addEventListener("keydown", (event) => {
    const step = event.target === holder && { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stopAt(Math.max(0, Math.min(at + step, drawn.stops.length - 1)));
    } else if (event.key === "Escape") {
      stopAt(-1);
      if (figure.matches(".enlarged")) enlarge.click();
    }
  });
  figure.firstChild.prepend(create("span", { className: "tools" }, enlarge, save));
  figure.append(holder);
  figure.hidden = false;
  figure.closest("details")?.addEventListener("toggle", draw);
  addEventListener("resize", draw);
  refreshers.push(draw);
}
document.querySelectorAll("figure").forEach(setUpFigure);
addEventListener("scroll", () => (tip.hidden = true));

// Terms

for (const link of document.querySelectorAll("a.term")) {
  const term = document.getElementById(link.hash.slice(1));
  link.title = term.nextSibling.textContent;
  link.addEventListener("click", () => (term.closest("details").open = true));
}

// The choice, which the address keeps

const boxes = names.map(() => create("input", { type: "checkbox" }));
const select = create("select", {}, ...["the best in each comparison", ...names].map((name) => create("option", {}, name)));
const summary = create("summary");

function refresh() {
  choice.hidden = new Set(names.map((_, index) => index).filter((index) => !boxes[index].checked));
  choice.baseline = select.selectedIndex - 1;
  summary.textContent = `Contenders${choice.hidden.size ? ` (${names.length - choice.hidden.size})` : ""}`;
  for (const refresher of refreshers) refresher();
}

function choose() {
  refresh();
  const address = new URL(location);
  for (const key of ["show", "baseline"]) address.searchParams.delete(key);
  const shown = names.filter((_, index) => boxes[index].checked);
  for (const name of choice.hidden.size === 0 ? [] : shown.length ? shown : [""]) address.searchParams.append("show", name);
  if (choice.baseline !== ownBaseline) address.searchParams.set("baseline", choice.baselineName ?? "");
  history.replaceState(null, "", address);
}

const asked = new URLSearchParams(location.search);
boxes.forEach((box, index) => (box.checked = !asked.has("show") || asked.getAll("show").includes(names[index])));
select.selectedIndex = 1 + (asked.has("baseline") ? names.indexOf(asked.get("baseline")) : ownBaseline);
const tickAll = (textContent, checked) => create("button", { textContent, onclick() {
  for (const box of boxes) box.checked = checked;
  choose();
} });
const picker = create("details", { id: "picker", hidden: names.length < 2, onchange: choose }, summary, create("div", {},
  create("label", {}, "Baseline ", select), create("p", {}, tickAll("All", true), " ", tickAll("None", false)),
  ...boxes.map((box, index) => create("label", {}, box, ` ${names[index]}`)),
  create("small", {}, "Plots and tables follow this choice, and the page's address keeps it. Sentences cover the whole run.")));
addEventListener("pointerdown", (event) => (picker.open &&= picker.contains(event.target)));
addEventListener("keydown", (event) => (picker.open &&= event.key !== "Escape"));

const results = stored("results");
document.querySelector("nav").append(create("a", { textContent: "Data", title: "Save the raw data", href: "#", onclick(event) {
  event.preventDefault();
  results.forEach((result, index) => create("a", { href: fileOf(JSON.stringify(result), "application/json"),
    download: results.length > 1 ? `results-${index + 1}.json` : "results.json" }).click());
} }), picker);
refresh();
