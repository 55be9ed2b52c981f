// The live page's charts, on canvases: the lineage, a measure's course, and a learner's curves.

import { Grid, InOrder, WORD_FONT, capitalised, paintOf, placed } from "./picture.js";
import { isLinear, radiusOf, shortened, ticksUpTo } from "./picture.js";

const [INK, FAINT, RULE, ACCENT] = ["#1d2329", "#58626c", "#e8ebee", "#14578f"];
const LINEAGE = { height: 472, left: 46, top: 38, bottom: 454 };
const CURVES = { height: 334, left: 44, top: 22, bottom: 212, lanes: 244 };

export const isPlane = (space) => space.form === "grid" && !isLinear(space);

/** Colours across and generations down, with room for those still to come. */
export function drawLineage(canvas, space, history, lastGeneration) {
  const pen = penFor(canvas, LINEAGE.height);
  const { top, bottom } = LINEAGE;
  const strip = new Strip(space, LINEAGE.left, canvas.clientWidth - 6);
  const y = (generation) => top + (generation / (lastGeneration + 1)) * (bottom - top);
  fill(pen, box(strip.left, top, strip.right, bottom), "#f7f8fa");
  // Elsewhere than on a line, no order of the colours would keep a word in one piece.
  const inOrder = isLinear(space);
  const bandsOf = ({ terms, modal }) => {
    const along = modal.map((_, rank) => modal[strip.order[rank]]);
    return strip.bands(terms, inOrder ? along : along.sort((one, other) => one - other));
  };
  const stripes = stripesFor(pen);
  history.forEach((row, generation) => {
    const [from, to] = [generation, generation + 1].map((each) => Math.round(y(each)));
    if (from === to) return;
    for (const band of bandsOf(row)) {
      for (const paint of [paintOf(space, band), ...(band.is_new ? [stripes] : [])]) {
        pen.fillStyle = paint;
        // Two words can have the same paint, so a gap parts them where there is room for one.
        pen.fillRect(band.left, from, Math.max(1, band.width - 1), to - from);
      }
    }
  });
  const widestFirst = bandsOf(history.at(-1)).sort((one, other) => other.width - one.width);
  const under = ({ left, width }) => [[left + width / 2, y(history.length) + 10]];
  writeWords(
    pen,
    widestFirst.map((band) => ({ text: band.term, spots: under(band) })),
  );
  if (inOrder) strip.draw(pen, top - 11, top - 19);
  else for (const count of ticksUpTo(strip.size)) mark(pen, count, strip.edge(count), top - 9);
  const title = inOrder ? capitalised(space.noun) : `Number of ${space.noun}s`;
  mark(pen, title, (strip.left + strip.right) / 2, 6);
  for (const generation of ticksUpTo(lastGeneration)) {
    mark(pen, generation, strip.left - 5, y(generation + 0.5), "right");
  }
  pen.translate(7, (top + bottom) / 2);
  pen.rotate(-Math.PI / 2);
  mark(pen, "Generation", 0, 0);
}

/** A small line from 0 up, to 1 for a share. It has a gap wherever the value is undefined. */
export function drawSeries(canvas, values, lastGeneration, isShare) {
  const height = 48;
  const pen = penFor(canvas, height);
  const defined = values.filter((value) => value !== null);
  const [low, high] = [Math.min(0, ...defined), isShare ? 1 : Math.max(1e-9, ...defined)];
  const point = (value, generation) => [
    4 + (generation / Math.max(1, lastGeneration)) * (canvas.clientWidth - 8),
    height - 4 - ((value - low) / (high - low)) * (height - 8),
  ];
  stroke(pen, line(point(0, 0), point(0, Math.max(1, lastGeneration))), RULE);
  const path = new Path2D();
  values.forEach((value, generation) => {
    if (value === null) return;
    if (values[generation - 1] === null) path.moveTo(...point(value, generation));
    path.lineTo(...point(value, generation));
  });
  stroke(pen, path, ACCENT, 1.5);
  if (values.at(-1) !== null) dot(pen, ...point(values.at(-1), values.length - 1), 2.5, ACCENT);
}

/** Every word's curve in one chart, and under it a lane of examples for each. Gives the layout. */
export function drawCurves(canvas, space, curves, cursor) {
  const pen = penFor(canvas, CURVES.height);
  const { top, bottom } = CURVES;
  const strip = new Strip(space, CURVES.left, canvas.clientWidth - 8);
  const y = (membership) => bottom - membership * (bottom - top);
  for (const level of [0, 0.5, 1]) {
    stroke(pen, line([strip.left, y(level)], [strip.right, y(level)]), RULE);
    mark(pen, level, strip.left - 6, y(level), "right");
  }
  strip.draw(pen, bottom + 4, bottom + 22);
  stroke(pen, line([strip.x(cursor), top], [strip.x(cursor), bottom + 12]), FAINT);
  const laneHeight = Math.min(15, (CURVES.height - CURVES.lanes) / curves.length);
  // Between colours that lie in no order, a slope would mean nothing.
  const edges = isLinear(space) ? [0] : [-0.5, 0.5];
  curves.forEach((curve, place) => {
    const { term, membership, examples } = curve;
    const ink = inkOf(paintOf(space, curve));
    const points = strip.order.flatMap((colour) =>
      edges.map((edge) => [strip.x(colour) + edge * strip.across, y(membership[colour])]),
    );
    const area = line([points[0][0], y(0)], ...points, [points.at(-1)[0], y(0)]);
    fill(pen, area, paintOf(space, curve), 0.3 / Math.max(2, curves.length));
    stroke(pen, line(...points), ink, 2);
    if (!examples.length) return;
    const lane = CURVES.lanes + (place + 0.5) * laneHeight;
    stroke(pen, line([strip.left, lane], [strip.right, lane]), RULE);
    if (laneHeight >= 10) mark(pen, shortened(term, 6), strip.left - 4, lane, "right");
    for (const [colour, count] of examples) dot(pen, strip.x(colour), lane, radiusOf(count), ink);
  });
  const above = ({ peak, membership }) => [[strip.x(peak), y(membership[peak]) - 10]];
  writeWords(
    pen,
    curves.map((curve) => ({ text: curve.term, spots: above(curve) })),
  );
  return strip;
}

/** A small grid for each word, in which a colour fills its cell as far as it belongs. */
export function drawGrids(canvas, space, curves, cursor) {
  const inARow = Math.max(1, Math.floor(canvas.clientWidth / 230));
  const width = Math.floor(canvas.clientWidth / inARow);
  const grid = new Grid(space, width - 6, 160, [2, 22]);
  const height = Math.ceil(grid.height);
  const pen = penFor(canvas, Math.max(1, Math.ceil(curves.length / inARow) * height));
  curves.forEach((curve, place) => {
    const { term, membership, examples } = curve;
    pen.save();
    pen.translate((place % inARow) * width, Math.floor(place / inARow) * height);
    fill(pen, box(grid.left, grid.top, ...grid.corner(grid.rows, grid.columns)), "#c3c9d0");
    membership.forEach((value, colour) => {
      const [[x, y]] = grid.spots(colour);
      const [across, down] = [grid.across, grid.down].map((side) => side * Math.sqrt(value));
      pen.fillStyle = space.paint_for_words ? paintOf(space, curve) : space.paint[colour];
      pen.fillRect(x - across / 2, y - down / 2, across, down);
    });
    stroke(pen, new Path2D(grid.path(cursor)), "white", 3);
    stroke(pen, new Path2D(grid.path(cursor)), INK, 1.2);
    for (const [colour, count] of examples) {
      dot(pen, ...grid.spots(colour)[0], radiusOf(count) * 0.8, INK);
    }
    writeWords(pen, [{ text: term, spots: [[0, 13]] }]);
    pen.restore();
  });
  return {
    at: (x, y) => grid.at(x % width, y % height),
    beside: (colour, steps) => grid.beside(colour, steps),
    below: (colour, steps) => grid.below(colour, steps),
  };
}

/** Colours side by side, along a chart's axis. */
class Strip extends InOrder {
  constructor(space, left, right) {
    super(space);
    Object.assign(this, { left, right, across: (right - left) / this.size });
  }

  /** Where so many colours end. */
  edge(count) {
    return this.left + count * this.across;
  }

  x(colour) {
    return this.edge(this.rankOf(colour) + 0.5);
  }

  at(x) {
    return this.order[Math.floor((x - this.left) / this.across)];
  }

  /** Each stretch of one word, with its `left` and `width` in pixels. */
  bands(terms, modal) {
    const found = [];
    let { left } = this;
    modal.forEach((term, place) => {
      if (modal[place + 1] === term) return;
      const right = Math.round(this.edge(place + 1));
      found.push({ ...terms[term], left, width: right - left });
      left = right;
    });
    return found;
  }

  /** The colours themselves, 8 pixels high, with some of their names at `namesAt`. */
  draw(pen, top, namesAt) {
    this.order.forEach((colour, rank) =>
      fill(pen, box(this.edge(rank), top, this.edge(rank + 1), top + 8), this.space.paint[colour]),
    );
    for (const colour of ticksUpTo(this.size - 1).map((rank) => this.order[rank])) {
      mark(pen, shortened(this.space.names[colour], 7), this.x(colour), namesAt);
    }
  }
}

/** Clear a canvas, and give a pen that draws sharply in CSS pixels. */
function penFor(canvas, height) {
  const [across, down] = [canvas.clientWidth, height].map((size) =>
    Math.round(size * devicePixelRatio),
  );
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
    canvas.style.height = `${height}px`;
  }
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { textBaseline: "middle", lineJoin: "round" });
}

function fill(pen, path, paint, alpha = 1) {
  Object.assign(pen, { fillStyle: paint, globalAlpha: alpha });
  pen.fill(path);
  pen.globalAlpha = 1;
}

function stroke(pen, path, paint, width = 1) {
  Object.assign(pen, { strokeStyle: paint, lineWidth: width });
  pen.stroke(path);
}

function line(...points) {
  const path = new Path2D();
  for (const [x, y] of points) path.lineTo(x, y);
  return path;
}

/** A rectangle on whole pixels, so that no seam shows between neighbours. */
function box(left, top, right, bottom) {
  const [x, y] = [left, top].map(Math.round);
  const path = new Path2D();
  path.rect(x, y, Math.round(right) - x, Math.round(bottom) - y);
  return path;
}

function dot(pen, x, y, radius, paint) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  stroke(pen, path, "white", 2);
  fill(pen, path, paint);
}

/** Dark slanting lines, which show on any paint. */
function stripesFor(pen) {
  const tile = new OffscreenCanvas(6, 6).getContext("2d");
  tile.fillStyle = INK;
  for (let step = 0; step < 6; step++) tile.fillRect(step, 5 - step, 1, 1);
  return pen.createPattern(tile.canvas, "repeat");
}

/** Small grey lettering, for axes. */
function mark(pen, text, x, y, align = "center") {
  Object.assign(pen, { font: "11px system-ui, sans-serif", fillStyle: FAINT, textAlign: align });
  pen.fillText(text, x, y);
}

function writeWords(pen, words) {
  Object.assign(pen, { font: WORD_FONT, textAlign: "center" });
  Object.assign(pen, { fillStyle: INK, strokeStyle: "white", lineWidth: 3 });
  for (const { text, x, y } of placed(words, pen.canvas.clientWidth)) {
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }
}

/** A colour, darkened if a line of it would not show on white. */
function inkOf(hex) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const scale = Math.min(1, 158 / (0.2126 * red + 0.7152 * green + 0.0722 * blue));
  return `rgb(${red * scale} ${green * scale} ${blue * scale})`;
}
