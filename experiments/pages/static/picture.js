// A naming system as an SVG picture: on the hue circle, or on a grid.
// Users' text goes in through textContent alone, so that none of it is read as markup.
const NONE = -1;

function add(parent, tag, attributes = {}, text = "") {
  const child = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

// A frame lists stretches of colours, each as its length, its term and its prototype.
// The system has each colour's term in `modal`, and the `terms` from the widest down.
function unpack(frame, names, space) {
  const modal = [];
  const terms = new Map();
  for (let at = 0; at < frame.length; at += 3) {
    const [length, term, prototype] = frame.slice(at, at + 3);
    if (term !== NONE && !terms.has(term)) {
      terms.set(term, { name: names[term], fill: space.paint[prototype], colours: [] });
    }
    for (let step = 0; step < length; step++) {
      terms.get(term)?.colours.push(modal.length);
      modal.push(terms.get(term));
    }
  }
  return { modal, terms: [...terms.values()].sort((a, b) => b.colours.length - a.colours.length) };
}

function drawSystem(picture, space, { modal, terms }, room) {
  const drawCells = space.grid ? drawGrid : drawCircle;
  drawNames(picture, terms, drawCells(picture, space, modal, room));
}

function resize(picture, width, height) {
  picture.replaceChildren();
  picture.setAttribute("width", width);
  picture.setAttribute("height", height);
}

function addCell(picture, tag, shape, space, colour, term) {
  const fill = term?.fill ?? "#f3f3f3";
  const look = { class: "cell", "data-colour": colour, fill, stroke: fill };
  const cell = add(picture, tag, { ...look, ...shape });
  add(cell, "title", {}, `${space.labels[colour]}: ${term?.name ?? "no word"}`);
}

// Each way of drawing returns a function, from a colour to the places where its name could go.
function drawCircle(picture, space, modal, room) {
  const side = Math.min(room, 520);
  resize(picture, side, side);
  const radius = side / 2 - 26;
  const [inner, outer] = [0.42 * radius, radius - 12];
  const point = (hue, distance) => {
    const angle = (2 * Math.PI * hue) / modal.length;
    return [side / 2 + distance * Math.sin(angle), side / 2 - distance * Math.cos(angle)];
  };
  const sector = (hue, near, far) =>
    `M${point(hue - 0.5, near)} L${point(hue - 0.5, far)} A${far} ${far} 0 0 1 ` +
    `${point(hue + 0.5, far)} L${point(hue + 0.5, near)} A${near} ${near} 0 0 0 ` +
    `${point(hue - 0.5, near)}`;
  modal.forEach((term, hue) => {
    const fill = space.paint[hue];
    const rim = { d: sector(hue, radius - 7, radius), "data-colour": hue, fill, stroke: fill };
    add(picture, "path", rim);
    addCell(picture, "path", { d: sector(hue, inner, outer) }, space, hue, term);
  });
  const borders = modal.map((term, hue) =>
    term === modal.at(hue - 1) ? "" : `M${point(hue - 0.5, inner)} L${point(hue - 0.5, outer)}`,
  );
  add(picture, "path", { class: "border", d: borders.join("") });
  const quarters = [0, 1, 2, 3].map((quarter) => Math.floor((quarter * modal.length) / 4));
  const landmarks = Object.entries(space.landmarks);
  for (const [text, hue] of landmarks.length ? landmarks : quarters.map((hue) => [hue, hue])) {
    const [x, y] = point(hue, radius + 13);
    add(picture, "text", { x, y, class: "mark" }, text);
  }
  const rings = [0.6, 0.85, 0.35, 0.1].map((part) => inner + part * (outer - inner));
  return (hue) => rings.map((distance) => point(hue, distance));
}

const rowLetter = (row) => String.fromCharCode("A".charCodeAt(0) + row);

function drawGrid(picture, space, modal, room) {
  const { grid } = space;
  const [rows, columns] = [grid.length, grid[0].length];
  const margin = space.munsell ? 16 : 1;
  const side = Math.min(44, (room - margin - 3) / columns);
  resize(picture, margin + side * columns + 3, margin + side * rows + 1);
  const termAt = (row, column) => modal[grid[row]?.[column]];
  const centres = [];
  let borders = "";
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      const [x, y] = [margin + column * side, margin + row * side];
      const colour = grid[row]?.[column] ?? NONE;
      if (termAt(row, column) !== termAt(row, column - 1)) borders += `M${x} ${y} v${side}`;
      if (termAt(row, column) !== termAt(row - 1, column)) borders += `M${x} ${y} h${side}`;
      if (colour === NONE) continue;
      addCell(picture, "rect", { x, y, width: side, height: side }, space, colour, modal[colour]);
      centres[colour] = [x + side / 2, y + side / 2];
    }
  }
  add(picture, "path", { class: "border", d: borders });
  add(picture, "path", { class: "border dark", d: borders });
  if (space.munsell) labelGrid(picture, rows, columns, margin, side);
  return (colour) => [centres[colour]];
}

function labelGrid(picture, rows, columns, margin, side) {
  const middle = (place) => margin + (place + 0.5) * side;
  const style = `font-size: ${Math.min(11, side)}px`;
  for (let row = 0; row < rows; row++) {
    add(picture, "text", { class: "mark row", x: 7, y: middle(row), style }, rowLetter(row));
  }
  for (let column = 0; column < columns; column += side < 18 ? 5 : 1) {
    add(picture, "text", { class: "mark column", x: middle(column), y: 7, style }, column);
  }
}

// A name goes as near to the middle of its colours as it can. With no room, only the list has it.
function drawNames(picture, terms, placesOf) {
  const taken = [...picture.querySelectorAll(".mark")].map((mark) => {
    const { x, y, width, height } = mark.getBBox();
    return { x: x + width / 2, y: y + height / 2, width };
  });
  const [right, bottom] = ["width", "height"].map((side) => picture.getAttribute(side));
  for (const { name, colours } of terms) {
    const text = add(picture, "text", { class: "name" }, name);
    const [width, height] = [text.getComputedTextLength() + 4, 15];
    const places = colours.map(placesOf);
    const mean = (axis) => places.reduce((sum, [at]) => sum + at[axis], 0) / places.length;
    const middle = [mean(0), mean(1)];
    const apart = ([at]) => Math.hypot(at[0] - middle[0], at[1] - middle[1]);
    const fits = ([x, y]) =>
      Math.min(x, right - x) >= width / 2 &&
      Math.min(y, bottom - y) >= height / 2 &&
      taken.every(
        (other) =>
          Math.abs(x - other.x) >= (width + other.width) / 2 || Math.abs(y - other.y) >= height,
      );
    const place = places.sort((a, b) => apart(a) - apart(b)).flat().find(fits);
    if (!place) {
      text.remove();
      continue;
    }
    const [x, y] = place;
    text.setAttribute("x", x);
    text.setAttribute("y", y);
    taken.push({ x, y, width });
  }
}

// Outline one colour's cell, in place of any other.
function outline(picture, colour) {
  for (const old of picture.querySelectorAll(".outline")) old.remove();
  const cell = picture.querySelector(`.cell[data-colour="${colour}"]`);
  for (const look of cell ? ["outline", "outline dark"] : []) {
    const copy = cell.cloneNode();
    copy.setAttribute("class", look);
    picture.append(copy);
  }
}

function cellOf(space, colour) {
  const row = space.grid.findIndex((cells) => cells.includes(colour));
  return [row, space.grid[row].indexOf(colour)];
}

// Such as "Hue 37" or "Chip 141 (A0)".
function colourName(space, colour) {
  const name = `${space.noun} ${space.labels[colour]}`;
  if (!space.munsell) return name;
  const [row, column] = cellOf(space, colour);
  return `${name} (${rowLetter(row)}${column})`;
}

// The next colour in a direction: around the circle, or over any gaps in the grid.
function neighbour(space, colour, [down, right]) {
  const count = space.labels.length;
  if (!space.grid) return (colour + right - down + count) % count;
  let [row, column] = cellOf(space, colour);
  do [row, column] = [row + down, column + right];
  while (space.grid[row]?.[column] === NONE);
  return space.grid[row]?.[column] ?? colour;
}
