// The pictures of a space that both pages show: where each colour lies, a naming system on it, and
// the cursor that moves over it. `picture.py` describes the space.
//
// A word has its text in `term`, a `number` that stays the same all its life, and the colour that
// is its `peak`. A system has its words in `terms`, and in `modal` the place among them of each
// colour's word. Users' text only ever goes in as text.

const BLANK = "#eceff1";
const LONGEST_WORD = 12;
const MOST_PLACES_TRIED = 100;

export const capitalised = (text) =>
  text.replace(/^[a-z]+(?= |$)/, (word) => word[0].toUpperCase() + word.slice(1));
export const counted = (number, noun) => (number === 1 ? `1 ${noun}` : `${number} ${noun}s`);
export const radiusOf = (count) => Math.min(6, 2.6 * Math.sqrt(count));

export function shortened(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/** About five round whole numbers from 0 to `last`. */
export function ticksUpTo(last) {
  const step = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((each) => last / each <= 6);
  return Array.from({ length: Math.floor(last / step) + 1 }, (_, place) => place * step);
}

/** Such as "hue 37" or "chip 141 (A0)". */
export function colourName({ noun, labels, names }, colour) {
  const name = `${noun} ${labels[colour]}`;
  return names[colour] === labels[colour] ? name : `${name} (${names[colour]})`;
}

/** A word is painted as its peak, or where things have no colours, so as to tell it from others. */
export function paintOf({ paint, paint_for_words }, { peak, number }) {
  return paint_for_words ? paint_for_words[number % paint_for_words.length] : paint[peak];
}

/** A word with a patch of its paint. */
export function paintedWord(space, word) {
  const both = document.createElement("span");
  add(both, "i", { class: "swatch" }).style.background = paintOf(space, word);
  add(both, "bdi", {}, word.term);
  return both;
}

/** List words, each with a small note such as its share. */
export function showLegend(list, space, terms, noteOn, most = Infinity) {
  list.replaceChildren();
  for (const term of terms.slice(0, most)) {
    const item = add(list, "li");
    item.append(paintedWord(space, term));
    if (noteOn) add(item, "small", {}, noteOn(term));
  }
  if (terms.length > most) add(list, "li", {}, `and ${terms.length - most} more`);
}

function add(parent, tag, attributes = {}, text = "") {
  const child = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

// A layout has a `width` and a `height`. For a colour it gives its `path`, and the `spots` at which
// a word could stand, best first. `at` gives the colour at a point, and `beside` and `below` its
// neighbours. `borders` has each two neighbours with the line between them, and `marks` the axes.

/** Whether a space's colours lie along one line or circle, so that an axis can keep their order. */
export const isLinear = ({ form, places }) =>
  form !== "tiles" && places.every(([row]) => row === 0);

/** Colours one after another, the last beside the first. Up and down take long strides. */
export class InOrder {
  constructor(space) {
    this.space = space;
    this.size = space.labels.length;
    this.order = [...space.labels.keys()];
    if (isLinear(space)) this.order.sort((a, b) => space.places[a][1] - space.places[b][1]);
    this.ranks = new Map(this.order.map((colour, rank) => [colour, rank]));
  }

  /** A colour's place in `order`. A hue between two whole ones is its own place. */
  rankOf(colour) {
    return this.ranks.get(colour) ?? colour;
  }

  beside(colour, steps) {
    return this.order.at((this.rankOf(colour) + steps) % this.size);
  }

  below(colour, steps) {
    return this.beside(colour, -steps * Math.ceil(this.size / 20));
  }
}

/** A wheel, with the first colour at the top. A thin rim always shows the colours themselves. */
class Ring extends InOrder {
  constructor(space, width, tallest) {
    super(space);
    this.width = width;
    this.height = Math.min(width, tallest);
    this.rim = this.height / 2 - 22;
    this.outer = this.rim - 13;
    this.inner = this.rim * 0.3;
  }

  /** With `from`, only what lies beyond that part of the way out. */
  path(colour, from = 0) {
    return this.#wedge(colour, this.#radius(from), this.outer);
  }

  rimPath(colour) {
    return this.#wedge(colour, this.outer + 3, this.rim);
  }

  spots(colour) {
    const rank = this.rankOf(colour);
    return [0.62, 0.85, 0.35, 0.1].map((part) => this.#point(rank, this.#radius(part)));
  }

  at(x, y) {
    const [across, down] = [x - this.width / 2, y - this.height / 2];
    const radius = Math.hypot(across, down);
    if (radius < this.inner || radius > this.rim + 6) return undefined;
    return this.order.at(Math.round((Math.atan2(across, -down) / (2 * Math.PI)) * this.size));
  }

  *borders() {
    for (const [rank, colour] of this.order.entries()) {
      const [near, far] = [this.inner, this.outer].map((each) => this.#point(rank + 0.5, each));
      yield [colour, this.beside(colour, 1), `M${near} L${far}`];
    }
  }

  marks() {
    const landmarks = Object.entries(this.space.landmarks);
    const ticked = ticksUpTo(this.size - 1).map((rank) => this.order[rank]);
    const ticks = ticked.map((colour) => [this.space.names[colour], colour]);
    return (landmarks.length ? landmarks : ticks).map(([text, colour]) => [
      shortened(text, 4),
      ...this.#point(this.rankOf(colour), this.rim + 12),
    ]);
  }

  #radius(part) {
    return this.inner + part * (this.outer - this.inner);
  }

  #point(rank, radius) {
    const angle = (2 * Math.PI * rank) / this.size;
    return [this.width / 2 + radius * Math.sin(angle), this.height / 2 - radius * Math.cos(angle)];
  }

  #wedge(colour, near, far) {
    const [start, end] = [this.rankOf(colour) - 0.5, this.rankOf(colour) + 0.5];
    return (
      `M${this.#point(start, near)} L${this.#point(start, far)} ` +
      `A${far} ${far} 0 0 1 ${this.#point(end, far)} L${this.#point(end, near)} ` +
      `A${near} ${near} 0 0 0 ${this.#point(start, near)}Z`
    );
  }
}

/** Colours in rows and columns. `places` has the row and the column of each. */
class Cells {
  constructor(space, places) {
    Object.assign(this, { space, places });
    this.byPlace = new Map(places.map((place, colour) => [String(place), colour]));
    this.rows = 1 + Math.max(...places.map(([row]) => row));
    this.columns = 1 + Math.max(...places.map(([, column]) => column));
  }

  /** Say where the first cell begins, and how large a cell is. */
  measure([left, top], [across, down]) {
    Object.assign(this, { left, top, across, down });
    [this.width, this.height] = this.corner(this.rows, this.columns).map((far) => far + 2);
  }

  corner(row, column) {
    return [this.left + column * this.across, this.top + row * this.down];
  }

  path(colour) {
    return `M${this.corner(...this.places[colour])} h${this.across} v${this.down} h${-this.across}Z`;
  }

  spots(colour) {
    const [row, column] = this.places[colour];
    return [this.corner(row + 0.5, column + 0.5)];
  }

  at(x, y) {
    const place = [(y - this.top) / this.down, (x - this.left) / this.across];
    return this.byPlace.get(String(place.map(Math.floor)));
  }

  /** In reading order, so that two keys reach every colour, whatever gaps there are. */
  beside(colour, steps) {
    const rank = (each) => this.places[each][0] * this.columns + this.places[each][1];
    const order = [...this.places.keys()].sort((one, other) => rank(one) - rank(other));
    return order.at((order.indexOf(colour) + steps) % order.length);
  }

  below(colour, steps) {
    const [start, column] = this.places[colour];
    for (let row = start + steps; row >= 0 && row < this.rows; row += steps) {
      if (this.byPlace.has(String([row, column]))) return this.byPlace.get(String([row, column]));
    }
    return colour;
  }

  *borders() {
    const colourAt = (row, column) => this.byPlace.get(String([row, column]));
    for (const [colour, [row, column]] of this.places.entries()) {
      yield [colour, colourAt(row, column + 1), `M${this.corner(row, column + 1)} v${this.down}`];
      yield [colour, colourAt(row + 1, column), `M${this.corner(row + 1, column)} h${this.across}`];
    }
  }
}

/** The rows and columns that the space gives, such as the Munsell grid. */
export class Grid extends Cells {
  constructor(space, width, tallest, [left, top] = [18, 16]) {
    // An empty column stands before each break, such as that between the greys and the hues.
    const shifted = (column) => column + space.breaks.filter((each) => each <= column).length;
    super(
      space,
      space.places.map(([row, column]) => [row, shifted(column)]),
    );
    this.shifted = shifted;
    const across = Math.min(44, (width - left - 4) / this.columns, tallest / this.rows);
    // Narrow cells are drawn taller, so that a finger or a word has room.
    const down = Math.min(Math.max(across, this.rows > 1 ? 20 : 44), tallest / this.rows);
    this.measure([left, top], [across, this.rows > 1 ? Math.min(down, 2 * across) : down]);
  }

  marks() {
    const shown = (count, room, least) =>
      room < least ? ticksUpTo(count - 1) : [...Array(count).keys()];
    const { row_names, column_names, breaks } = this.space;
    const rows = shown(this.rows > 1 ? this.rows : 0, this.down, 11).map((row) => [
      shortened(row_names[row] ?? String(row), 3),
      this.left / 2,
      this.corner(row + 0.5, 0)[1],
    ]);
    const columns = shown(this.columns - breaks.length, this.across, 18).map((column) => [
      shortened(column_names[column] ?? String(column), 4),
      this.corner(0, this.shifted(column) + 0.5)[0],
      this.top / 2,
    ]);
    return [...rows, ...columns];
  }
}

/** For things with no places of their own: a tile each, with its name if there is room. */
class Tiles extends Cells {
  constructor(space, width, tallest) {
    const side = Math.min(64, Math.sqrt((width * tallest * 0.9) / space.labels.length));
    const columns = Math.max(1, Math.floor((width - 4) / side));
    super(
      space,
      space.labels.map((_, colour) => [Math.floor(colour / columns), colour % columns]),
    );
    this.measure([1, 1], [(width - 4) / columns, side]);
    this.namesEachTile = side >= 36;
  }

  spots(colour) {
    return super.spots(colour).map(([x, y]) => [x, y + (this.namesEachTile ? 7 : 0)]);
  }

  marks() {
    if (!this.namesEachTile) return [];
    return this.places.map(([row, column], colour) => {
      const [x, y] = this.corner(row, column + 0.5);
      return [shortened(this.space.names[colour], Math.floor(this.across / 7)), x, y + 10];
    });
  }
}

const LAYOUTS = { ring: Ring, grid: Grid, tiles: Tiles };

/** The colour that the reader points at, by mouse, finger or keys, in any picture of one view. */
export class Cursor {
  colour = 0;
  #pictures = [];

  constructor(onMove) {
    this.onMove = onMove;
  }

  /** Let a picture move the cursor. `onPick`, if given, takes the colour at a click or at Enter. */
  follow(picture, layoutOf, onPick) {
    this.#pictures.push(picture);
    picture.setAttribute("tabindex", 0);
    picture.setAttribute("role", "slider");
    const under = ({ clientX, clientY }) => {
      const { left, top } = picture.getBoundingClientRect();
      return layoutOf()?.at(clientX - left, clientY - top);
    };
    picture.onpointermove = (event) => this.#moveTo(under(event));
    picture.onclick = (event) => {
      const colour = under(event);
      this.#moveTo(colour);
      if (colour !== undefined) onPick?.(colour);
    };
    picture.onkeydown = (event) => {
      const layout = layoutOf();
      const pick = onPick && (() => onPick(this.colour));
      const act = {
        ArrowLeft: () => this.#moveTo(layout.beside(this.colour, -1)),
        ArrowRight: () => this.#moveTo(layout.beside(this.colour, 1)),
        ArrowUp: () => this.#moveTo(layout.below(this.colour, -1)),
        ArrowDown: () => this.#moveTo(layout.below(this.colour, 1)),
        Enter: pick,
        " ": pick,
      }[event.key];
      if (!act || !layout || event.altKey || event.metaKey) return;
      event.preventDefault();
      act();
    };
  }

  /** The cursor's colour in a space, which may be smaller than the last. */
  within(space) {
    this.colour = Math.min(this.colour, space.labels.length - 1);
    return this.colour;
  }

  /** Give screen readers what the readout says. */
  announce(space, text) {
    const ariaValueMax = space.labels.length - 1;
    for (const picture of this.#pictures) {
      Object.assign(picture, { ariaValueMax, ariaValueNow: this.colour, ariaValueText: text });
    }
  }

  #moveTo(colour) {
    if (colour === undefined || colour === this.colour) return;
    this.colour = colour;
    this.onMove();
  }
}

/** A whole space, in an `<svg>` as wide as the page makes it, and at most `tallest` pixels high. */
export class Picture {
  #layout = null;
  #room = 0;
  #cells = [];

  constructor(svg, cursor, { tallest = 340, onPick } = {}) {
    Object.assign(this, { svg, cursor, tallest });
    cursor.follow(svg, () => this.#layout, onPick);
  }

  /** Paint each colour as its word. On a ring it is pale beyond that word's share. */
  showSystem(space, { terms, modal }, shares = []) {
    const words = space.labels.map((_, colour) => terms[modal[colour]]);
    const paints = words.map((word) => (word ? paintOf(space, word) : BLANK));
    this.#paint(space, paints, shares, (colour) => words[colour]?.term ?? "no word");
    const borders = [...this.#layout.borders()]
      .filter(([one, other]) => other !== undefined && words[one] !== words[other])
      .map(([, , line]) => line);
    add(this.overlay, "path", { class: "border", d: borders.join("") });
    for (const { text, x, y } of placed(wordsOn(this.#layout, words), this.#layout.width)) {
      add(this.overlay, "text", { class: "name", x, y }, text);
    }
  }

  /** The colours themselves, with a dot for each of some `[colour, count]`. */
  showColours(space, examples, memberships = []) {
    this.#paint(space, space.paint, memberships);
    for (const [colour, count] of examples) {
      const [[cx, cy]] = this.#layout.spots(colour);
      add(this.overlay, "circle", { class: "example", cx, cy, r: radiusOf(count) + 1 });
    }
  }

  showCursor() {
    const path = this.#layout.path(this.cursor.within(this.#layout.space));
    for (const outline of this.outlines) outline.setAttribute("d", path);
  }

  #paint(space, paints, amounts, wordFor) {
    const room = this.svg.clientWidth;
    if (this.#layout?.space !== space || this.#room !== room) this.#build(space, room);
    this.#cells.forEach((cell, colour) => {
      // The stroke covers the seam between neighbours.
      for (const part of ["fill", "stroke"]) cell.setAttribute(part, paints[colour]);
      const label = space.labels[colour];
      cell.firstChild.textContent = wordFor ? `${label}: ${wordFor(colour)}` : label;
    });
    const pale = space.form === "ring" ? amounts.map((at, each) => this.#layout.path(each, at)) : [];
    this.veil.setAttribute("d", pale.join(""));
    this.overlay.replaceChildren();
    this.showCursor();
  }

  /** The cells are kept from one system to the next, so that playing only repaints them. */
  #build(space, room) {
    const { svg } = this;
    const layout = new LAYOUTS[space.form](space, room, this.tallest);
    [this.#layout, this.#room] = [layout, room];
    svg.replaceChildren();
    svg.setAttribute("class", `picture ${space.form}${space.paint_for_words ? " colourless" : ""}`);
    svg.setAttribute("height", Math.ceil(layout.height));
    this.#cells = space.paint.map((fill, colour) => {
      if (layout.rimPath) add(svg, "path", { d: layout.rimPath(colour), fill, stroke: fill });
      const cell = add(svg, "path", { class: "cell", "data-colour": colour, d: layout.path(colour) });
      add(cell, "title");
      return cell;
    });
    this.veil = add(svg, "path", { class: "veil" });
    for (const [text, x, y] of layout.marks()) add(svg, "text", { class: "mark", x, y }, text);
    this.outlines = ["outline", "outline dark"].map((look) => add(svg, "path", { class: look }));
    this.overlay = add(svg, "g");
  }
}

/** Each word, with the spots where its colours lie thickest first. The widest words come first. */
function wordsOn(layout, words) {
  const named = [...words.keys()].filter((colour) => words[colour]);
  const regions = Map.groupBy(named, (colour) => (layout.namesEachTile ? colour : words[colour]));
  return [...regions.values()]
    .sort((one, other) => other.length - one.length)
    .map((colours) => {
      const every = Math.ceil(colours.length / MOST_PLACES_TRIED);
      const tried = colours.filter((_, n) => n % every === 0).map((each) => layout.spots(each));
      const nearness = ([x, y], [other]) => 1 / (30 + Math.hypot(other[0] - x, other[1] - y));
      const crowded = tried.map((spots) => ({
        spots,
        crowding: tried.reduce((sum, other) => sum + nearness(spots[0], other), 0),
      }));
      crowded.sort((one, other) => other.crowding - one.crowding);
      return { text: words[colours[0]].term, spots: crowded.flatMap(({ spots }) => spots) };
    });
}

export const WORD_FONT = "600 12px system-ui, sans-serif";
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: WORD_FONT });

/** Put each word at the first of its `spots` where it covers no earlier one, or leave it out. */
export function placed(words, width) {
  const taken = [];
  for (const word of words) {
    const text = shortened(word.text, LONGEST_WORD);
    const half = ruler.measureText(text).width / 2 + 2;
    const covers = (spot, other) =>
      Math.abs(other.x - spot.x) < other.half + half && Math.abs(other.y - spot.y) < 13;
    const spot = word.spots
      .map(([x, y]) => ({ text, half, x: Math.max(half, Math.min(x, width - half)), y }))
      .find((each) => !taken.some((other) => covers(each, other)));
    if (spot) taken.push(spot);
  }
  return taken;
}
