// The explorer's controls. `choice` is the one record of what is shown: the menus, the slider
// and the pictures are all set from it, so that they cannot disagree.
const element = (id) => document.getElementById(id);
const { conditions, languages, imported } = JSON.parse(element("data").textContent);
const slider = element("generation");
const pictures = [element("picture"), element("language")];
const FRAME_MILLISECONDS = 250;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// `generation` is the one that was asked for, which a run may lack.
const [start] = conditions[0].runs[0].generations;
const choice = { condition: 0, run: 0, group: undefined, generation: start, ...history.state };
let colour = null;
let systems = [];
let timer = null;

const chosen = (items, place) => items[Math.min(place, items.length - 1)];
const condition = () => chosen(conditions, choice.condition);
const run = () => chosen(condition().runs, choice.run);
// A group goes by its name, since conditions may have other groups, or list them in another order.
// With none chosen the first is shown, and if the chosen one is absent, the whole population.
function view() {
  const { views } = run();
  if (choice.group === undefined) return views[0];
  return views.find(({ group }) => group === choice.group) ?? views.at(-1);
}

// The group on screen stays chosen when another menu changes.
const heldGroup = () =>
  choice.group === undefined && condition().grouped ? view().group : choice.group;

// The place, among the run's generations, of the nearest to the one that was asked for.
function frame() {
  const gaps = run().generations.map((generation) => Math.abs(generation - choice.generation));
  return gaps.indexOf(Math.min(...gaps));
}

function offer(id, items, current) {
  const menu = element(id);
  const same = (item, place) => menu.options[place].textContent === item.title;
  // A menu that is refilled while it is open would close.
  if (menu.length !== items.length || !items.every(same)) {
    menu.replaceChildren(...items.map((item) => new Option(item.title)));
  }
  if (menu.selectedIndex !== items.indexOf(current)) menu.selectedIndex = items.indexOf(current);
}

function showControls(generation) {
  offer("condition", conditions, condition());
  offer("run", condition().runs, run());
  offer("group", run().views, view());
  element("group").parentElement.hidden = !condition().grouped;
  slider.max = run().generations.length - 1;
  slider.value = frame();
  slider.setAttribute("aria-valuetext", generation);
  element("shown").textContent = generation;
  element("moved").textContent =
    generation === choice.generation
      ? ""
      : `This file has no generation ${choice.generation} of this ${imported ? "chain" : "run"}, ` +
        `so it shows the nearest: ${generation}.`;
}

function showTerms({ modal, terms }, generation) {
  const count = terms.length === 1 ? "1 term" : `${terms.length} terms`;
  const { name: which } = run();
  let subject = which[0].toUpperCase() + which.slice(1);
  if (view().group !== null) subject = `In ${which}, the group ${view().group}`;
  else if (condition().grouped) subject = `In ${which}, the whole population`;
  // A lab's participants may have been asked about only some colours.
  const named = modal.filter(Boolean).length;
  const whole = named < modal.length ? `${named} colours that were named` : "colours";
  const status = `${subject} has ${count} in generation ${generation}.`;
  const lead = terms.length ? ` Each is the commonest word for this share of the ${whole}:` : "";
  element("status").textContent = status + lead;
  element("terms").replaceChildren();
  for (const { name, fill, colours } of terms) {
    const item = add(element("terms"), "li");
    add(item, "i").style.background = fill;
    add(item, "bdi", {}, name);
    add(item, "small", {}, `(${+((100 * colours.length) / named).toFixed(1)}%)`);
  }
}

// Draw the nearest survey language, and return its system, if there is one.
function showLanguage(room) {
  element("nearest").hidden = !view().nearest;
  const [number, gnid] = view().nearest?.[frame()] ?? [];
  const language = languages[number];
  element("language").style.display = language ? "" : "none";
  if (!language) {
    element("likeness").textContent = "No language of the survey has anything in common with it.";
    return null;
  }
  const system = unpack(language.frame, language.terms, condition());
  element("likeness").textContent =
    `${language.name}, at gNID ${gnid}. Its map has ${system.terms.length} terms.`;
  drawSystem(element("language"), condition(), system, room);
  return system;
}

function showColour() {
  for (const picture of pictures) outline(picture, colour);
  const readouts = [element("word"), element("language-word")];
  readouts.forEach((readout, place) => {
    const word = systems[place]?.modal[colour]?.name ?? "no word";
    const shown = colour !== null && systems[place];
    readout.textContent = shown ? `${colourName(condition(), colour)}: ${word}` : "";
  });
}

function show() {
  const generation = run().generations[frame()];
  const room = element("explorer").clientWidth;
  const system = unpack(view().frames[frame()], view().terms, condition());
  showControls(generation);
  drawSystem(element("picture"), condition(), system, room);
  showTerms(system, generation);
  systems = [system, showLanguage(room)];
  if (colour >= system.modal.length) colour = null;
  showColour();
}

// The browser keeps this for the reader who leaves the page and comes back.
const remember = () => history.replaceState(choice, "");

function goToFrame(place) {
  choice.generation = chosen(run().generations, Math.max(0, place));
  show();
}

function pause() {
  clearInterval(timer);
  timer = null;
  element("play").textContent = "Play";
}

function play() {
  const atTheEnd = () => frame() === run().generations.length - 1;
  element("play").textContent = "Pause";
  goToFrame(atTheEnd() ? 0 : frame());
  timer = setInterval(() => {
    goToFrame(frame() + 1);
    if (atTheEnd()) {
      pause();
      remember();
    }
  }, FRAME_MILLISECONDS);
}

for (const id of ["condition", "run", "group"]) {
  element(id).addEventListener("change", () => {
    const place = element(id).selectedIndex;
    choice.group = id === "group" ? run().views[place].group : heldGroup();
    if (id !== "group") choice[id] = place;
    show();
    remember();
  });
}
slider.addEventListener("input", () => {
  pause();
  goToFrame(slider.valueAsNumber);
});
slider.addEventListener("change", remember);

element("play").addEventListener("click", () => {
  // Not every browser gives a button the focus when it is clicked.
  element("play").focus();
  if (timer === null) play();
  else pause();
  remember();
});
// After Pause the focus is on the button, where the keys do what they do on the slider.
element("play").addEventListener("keydown", (event) => {
  const [down, right] = ARROWS[event.key] ?? [];
  const place = { Home: 0, End: Infinity }[event.key] ?? frame() + right - down;
  if (Number.isNaN(place) || event.altKey || event.metaKey) return;
  event.preventDefault();
  pause();
  goToFrame(place);
  remember();
});

for (const picture of pictures) {
  picture.addEventListener("pointerdown", ({ target }) => {
    if (!target.dataset.colour) return;
    colour = Number(target.dataset.colour);
    showColour();
  });
  picture.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const first = condition().grid?.flat().find((each) => each !== NONE) ?? 0;
    colour = colour === null ? first : neighbour(condition(), colour, ARROWS[event.key]);
    showColour();
  });
}

addEventListener("resize", show);
addEventListener("hashchange", remember);
addEventListener("pageshow", show);
show();
