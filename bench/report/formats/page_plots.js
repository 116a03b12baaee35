// Draws a plot that the program has described, for the reader's choice and the room that there is. Names from the
// results are only ever handled as text.
"use strict";

const LETTER = 7.5; // a generous mean width of a letter, in pixels
const LINE = 19;
const NARROW = 560;

// By gnuplot's point type, so that a contender looks the same in the exported pictures. From 4, even ones are hollow.
const STROKED_MARKERS = ["M-4,0h8M0,-4v8", "M-4,-4l8,8m0,-8l-8,8", "M-5,0h10M0,-5v10M-4,-4l8,8m0,-8l-8,8"];
const CLOSED_MARKERS = ["M-4,-4h8v8h-8z", "M-4,0a4,4 0 0 0 8,0a4,4 0 0 0 -8,0", "M0,-5l5,8h-10z", "M0,5l5,-8h-10z",
  "M0,-5l5,5l-5,5l-5,-5z", "M0,-5l4.8,3.5l-1.9,5.5h-5.8l-1.9,-5.5z"];

function shape(parent, tag, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text) element.textContent = text;
  parent?.append(element);
  return element;
}

const write = (parent, x, y, text, more) => shape(parent, "text", { x, y, dy: "0.35em", fill: "currentColor", ...more }, text);
const stroke = (parent, d, colour, more) => shape(parent, "path", { d, stroke: colour, fill: "none", ...more });
const lineStyle = (series) => ({ "stroke-width": 2, "stroke-dasharray": series.dash ? `${series.dash},4` : "none" });
const widest = (texts) => LETTER * Math.max(0, ...texts.map((text) => text.length));

function drawMarker(parent, series, x, y) {
  const isSolid = series.marker > 3 && series.marker % 2;
  stroke(parent, STROKED_MARKERS[series.marker - 1] ?? CLOSED_MARKERS[(series.marker - 4) >> 1], series.colour,
    { class: "mark", transform: `translate(${x},${y})`, "stroke-width": 1.5, fill: isSolid ? series.colour : "none" });
}

// Returns the y below the last line.
function writeWrapped(svg, text, y, width, more) {
  const letters = Math.floor(width / LETTER);
  for (const line of text.match(new RegExp(`.{1,${letters}}(?=\\s|$)|.{1,${letters}}`, "gu")) ?? []) {
    write(svg, 0, y + LINE / 2, line.trim(), more);
    y += LINE;
  }
  return y;
}

function tickText(value, unit) {
  const [step, names] = { ns: [1000, [" ns", " µs", " ms", " s"]], bytes: [1024, [" B", " KiB", " MiB", " GiB"]] }[unit] ?? [1, ["x"]];
  let power = 0;
  while (power + 1 < names.length && value >= step ** (power + 1)) power++;
  return Number((value / step ** power).toPrecision(3)) + names[power];
}

// A logarithmic axis that spans a factor of two at least, so that noise does not look like a trend. Zero gets a place
// of its own at the start.
function scale(values, from, to) {
  const positive = values.filter((value) => value > 0);
  const [least, most] = positive.length ? [Math.min(...positive), Math.max(...positive)] : [1, 1];
  const margin = Math.max((most / least) ** 0.04, Math.sqrt((2.2 * least) / most));
  const [low, high] = [least / margin, most * margin];
  const hasZero = positive.length < values.length;
  const start = hasZero ? from + (to - from) * 0.12 : from;
  const place = (value) => value <= 0 && hasZero
    ? from + (to - from) * 0.03
    : start + (to - start) * Math.min(1, Math.max(0, Math.log(Math.max(value, low) / low) / Math.log(high / low)));
  place.ticks = (unit, room) => {
    const ladders = unit === "bytes" ? [[2, 1], [4, 1], [16, 1], [1024, 1]]
      : [[10, 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8], [10, 1, 1.5, 2, 3, 5, 7], [10, 1, 2, 5], [10, 1], [100, 1], [1e6, 1]];
    const rungs = ladders.map(([base, ...steps]) => {
      const found = [];
      for (let power = Math.floor(Math.log(low) / Math.log(base)); base ** power <= high; power++)
        found.push(...steps.map((step) => step * base ** power).filter((tick) => tick >= low && tick <= high));
      return found;
    });
    const ticks = rungs.find((found) => found.length <= room) ?? [];
    return [...(hasZero ? [[0, "0"]] : []), ...ticks.map((tick) => [tick, tickText(tick, unit)])];
  };
  return place;
}

// Each function below draws into `svg` from `top`, and returns the y below its work and the places at which a pointer
// or the arrow keys stop.

function drawBars(svg, plot, all, choice, { top, width }) {
  const details = choice.details(plot.series.map(({ contender, marks }) => ({ contender, value: marks[0].y, ratios: marks[0].ratios })));
  const texts = all.map((series) => `${series.marks[0].tick}  ${details[plot.series.indexOf(series)].text}`.trim());
  const values = all.map((series) => series.marks[0].y).filter((value) => value !== null).sort((a, b) => a - b);
  const middle = (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2;
  const most = Math.min(values.at(-1), choice.longestBar * middle) || 1;
  const names = widest(all.map(({ label }) => label)) + 8;
  const isStacked = width < names + widest(texts) + 160; // the words then go above the bar
  const [left, right] = isStacked ? [0, width - 14] : [names, width - widest(texts) - 20];
  const [pitch, thickness] = isStacked ? [32, 9] : [24, 16];
  const across = (value) => left + (right - left) * Math.min(1, value / most);
  const stops = all.map((series, row) => {
    const mark = series.marks[0];
    const y = top + pitch * (row + 1) - (isStacked ? 8 : 12);
    const group = shape(svg, "g", { class: "series" });
    write(group, isStacked ? 0 : left - 8, isStacked ? y - 14 : y, series.label, { "text-anchor": isStacked ? "start" : "end" });
    write(group, isStacked ? width : across(mark.high ?? 0) + (mark.y > most ? 20 : 8), isStacked ? y - 14 : y, texts[row],
      { "text-anchor": isStacked ? "end" : "start", style: "white-space: pre" });
    if (mark.y !== null) {
      const box = { x: left, y: y - thickness / 2, height: thickness };
      shape(group, "rect", { ...box, width: across(mark.x) - left, fill: series.colour });
      shape(group, "rect", { ...box, width: across(mark.y) - left, fill: "none", stroke: series.colour, class: "mark" });
      stroke(group, `M${across(mark.low)},${y}H${across(mark.high)}`, "currentColor");
      if (mark.y > most) write(group, right + 3, y, "»");
    }
    return { y, title: series.label, rows: [[series, [mark.text, mark.place].filter(Boolean).join(", ")]] };
  });
  const isCut = values.at(-1) > most;
  return { bottom: top + pitch * all.length + 4, stops, note: isCut ? "A bar marked » is cut short." : "" };
}

function drawAxes(svg, box, xTicks, yTicks, across, up, xLabel) {
  for (const [value, text] of yTicks) {
    stroke(svg, `M${box.left},${up(value)}H${box.right}`, "currentColor", { opacity: text === "1x" ? 0.5 : 0.14 });
    write(svg, box.left - 6, up(value), text, { "text-anchor": "end" });
  }
  let taken = -Infinity;
  for (const [value, text] of xTicks) {
    stroke(svg, `M${across(value)},${box.top}V${box.bottom + 4}`, "currentColor", { opacity: 0.14 });
    const half = widest([text]) / 2;
    const x = Math.max(half, Math.min(across(value), box.width - half));
    if (x - half < taken) continue;
    write(svg, x, box.bottom + 14, text, { "text-anchor": "middle" });
    taken = x + half + 6;
  }
  write(svg, (box.left + box.right) / 2, box.bottom + 34, xLabel, { "text-anchor": "middle" });
}

// Divides every value by the baseline's at the same place, if it has one everywhere.
function relativeTo(base, all, isScatter) {
  const under = (mark) => (isScatter ? base.marks[0] : base.marks.find(({ x }) => x === mark.x));
  if (!all.every(({ marks }) => marks.every((mark) => under(mark)?.y > 0 && (!isScatter || under(mark).x > 0)))) return null;
  return all.map((series) => ({ ...series, marks: series.marks.map((mark) => {
    const { x, y } = under(mark);
    return mark.y === null ? mark : { ...mark, x: isScatter ? mark.x / x : mark.x, y: mark.y / y, low: mark.low / y,
      high: mark.high / y, text: `${tickText(mark.y / y, "")}, ${mark.text}` };
  }) }));
}

function drawPoints(svg, plot, absolute, choice, { top, width, height }) {
  const isScatter = plot.kind === "scatter";
  const base = absolute.find(({ contender, label }) => contender === choice.baseline && label === choice.baselineName);
  const relative = base && absolute.length > 1 && relativeTo(base, absolute, isScatter);
  const last = ({ marks }) => marks.findLast(({ y }) => y !== null)?.y ?? -1;
  const all = [...(relative || absolute)].sort((a, b) => last(b) - last(a));
  const suffix = relative ? `, relative to ${base.label}` : "";
  const marks = all.flatMap((series) => series.marks);
  const drawn = marks.filter(({ y }) => y !== null);

  const keyWidth = widest(all.map(({ label }) => label)) + 46;
  const isKeyBeside = isScatter || (width >= NARROW && keyWidth < width / 2);
  top = writeWrapped(svg, `${plot.yLabel}${suffix} (logarithmic)`, top, width, { opacity: 0.75 }) + 6;
  const box = { left: 58, right: width - (isKeyBeside ? Math.min(keyWidth, width / 2) : 10), top, width,
    bottom: top + Math.max(height - 70, isKeyBeside ? LINE * all.length : 0) };
  const across = scale(marks.map(({ x }) => x), box.left, box.right);
  const up = scale(drawn.flatMap(({ y, low, high }) => [y, Math.max(low, y / 1.5), Math.min(high, y * 1.5)]), box.bottom, box.top);
  const places = [...new Map(marks.map((mark) => [mark.x, mark])).values()].sort((a, b) => a.x - b.x);
  drawAxes(svg, box, isScatter ? across.ticks(relative ? "" : plot.xUnit, (box.right - box.left) / 60) : places.map(({ x, tick }) => [x, tick]),
    up.ticks(relative ? "" : plot.yUnit, (box.bottom - box.top) / 32), across, up, plot.xLabel + (isScatter && relative ? ", relative" : ""));

  const columns = isKeyBeside ? 1 : Math.max(1, Math.floor(width / keyWidth));
  let keyY = top - LINE / 2;
  all.forEach((series, index) => {
    const group = shape(svg, "g", { class: "series" });
    // Equal lines stand a little apart, so that none is painted over.
    const x = (mark) => across(mark.x) + (isScatter ? 0 : (index - (all.length - 1) / 2) * Math.min(2.5, 20 / all.length));
    stroke(group, series.marks.map((mark, at) => mark.y === null ? ""
      : `${at && series.marks[at - 1].y !== null ? "L" : "M"}${x(mark)},${up(mark.y)}`).join(""), series.colour, lineStyle(series));
    for (const mark of series.marks.filter(({ y }) => y !== null)) {
      stroke(group, `M${x(mark)},${up(mark.low)}V${up(mark.high)}`, series.colour, { opacity: 0.45 });
      drawMarker(group, series, x(mark), up(mark.y));
    }
    const keyX = isKeyBeside ? box.right + 12 : (index % columns) * keyWidth;
    keyY = isKeyBeside ? Math.min(Math.max(up(last(series)), keyY + LINE), box.bottom - LINE * (all.length - 1 - index))
      : box.bottom + 58 + LINE * Math.floor(index / columns);
    if (isScatter) {
      stroke(group, `M${x(series.marks[0])},${up(last(series))}L${keyX + 13},${keyY}`, series.colour, { opacity: 0.6, "stroke-width": 0.8 });
    } else {
      stroke(group, `M${keyX},${keyY}h26`, series.colour, lineStyle(series));
    }
    drawMarker(group, series, keyX + 13, keyY);
    write(group, keyX + 32, keyY, series.label, { class: "name" });
  });

  const stops = isScatter
    ? all.map((series) => ({ x: across(series.marks[0].x), y: up(last(series)), title: series.label,
      rows: [[series, `${series.marks[0].text}, ${series.marks[0].place}`]] }))
    : places.map(({ x, place }) => ({ x: across(x), title: place, box, rows: all
      .map((series) => [series, series.marks.find((mark) => mark.x === x)])
      .sort(([, a], [, b]) => (b?.y ?? -1) - (a?.y ?? -1))
      .map(([series, mark]) => [series, mark?.text ?? "not measured here"]) }));
  const lacksBase = choice.baselineName && !relative && absolute.length > 1 && absolute.some(({ contender }) => contender >= 0);
  return { bottom: Math.max(box.bottom + 46, keyY + LINE), stops,
    note: lacksBase ? `${choice.baselineName} is not at every point here, so these are plain values.` : "" };
}

// With `isWhole` the picture has its own title, colours and margin, to be saved.
function drawPlot(plot, choice, width, height, isWhole) {
  const svg = shape(null, "svg", { "font-family": "system-ui, sans-serif", "font-size": 13 });
  let top = 0;
  if (isWhole) {
    svg.setAttribute("style", "color: #1f2328; background: #fff");
    top = writeWrapped(svg, plot.title, top, width, { "font-weight": "bold", "font-size": 15 });
    top = writeWrapped(svg, plot.subtitle, top, width, { opacity: 0.75 }) + 8;
  }
  const shown = plot.series.filter(({ contender }) => choice.shows(contender));
  const { bottom, stops, note } = shown.length === 0
    ? { bottom: top, stops: [], note: "None of the chosen contenders is in this plot." }
    : (plot.kind === "bars" ? drawBars : drawPoints)(svg, plot, shown, choice, { top, width, height });
  const end = writeWrapped(svg, `${note} ${plot.note}`.trim(), bottom, width * 1.1, { opacity: 0.75, "font-size": 12 });
  const margin = isWhole ? 16 : 0;
  svg.setAttribute("viewBox", `${-margin} ${-margin} ${width + 2 * margin} ${end + 2 * margin}`);
  if (isWhole) svg.setAttribute("width", width + 2 * margin);
  return { svg, stops };
}
