// The report's explorer, which follows picture.js in one script. `choice` is the one record of what
// is shown: the menus, the slider and the pictures are all set from it, so they cannot disagree.
const element = (id) => document.getElementById(id);
const { conditions, languages, imported } = JSON.parse(element("data").textContent);
const slider = element("generation");
const cursor = new Cursor(showCursor);
const pictures = ["picture", "language"].map((id) => new Picture(element(id), cursor, { tallest: 480 }));
const FRAME_MILLISECONDS = 250;
const STEPS = { ArrowUp: 1, ArrowDown: -1, ArrowLeft: -1, ArrowRight: 1 };

// `generation` is the one that was asked for, which a run may lack.
const [start] = conditions[0].runs[0].generations;
const choice = { condition: 0, run: 0, group: undefined, generation: start, ...history.state };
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
  element("group-label").textContent = condition().group_label;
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

// A frame lists stretches of colours, each as its length, its term and that term's prototype.
// A colour with no word has the term -1. The system has its terms from the widest down.
function unpack(frame, names) {
  const [found, words] = [new Map(), []];
  for (let at = 0; at < frame.length; at += 3) {
    const [length, term, peak] = frame.slice(at, at + 3);
    if (term >= 0 && !found.has(term)) {
      found.set(term, { term: names[term], number: term, peak, size: 0 });
    }
    if (term >= 0) found.get(term).size += length;
    words.push(...Array(length).fill(found.get(term)));
  }
  const terms = [...found.values()].sort((one, other) => other.size - one.size);
  return { terms, modal: words.map((word) => terms.indexOf(word)) };
}

function showTerms({ modal, terms }, generation) {
  const { space, grouped, kinds } = condition();
  const noun = kinds.includes(view().group) ? "kind" : "group";
  let subject = capitalised(run().name);
  if (view().group !== null) subject = `In ${run().name}, the ${noun} ${view().group}`;
  else if (grouped) subject = `In ${run().name}, the whole population`;
  // A lab's participants may have been asked about only some colours.
  const named = modal.filter((term) => term >= 0).length;
  const whole =
    named < modal.length ? `${counted(named, space.noun)} with an answer` : `${space.noun}s`;
  const lead = terms.length ? ` Each is the commonest word for this share of the ${whole}:` : "";
  element("status").textContent =
    `${subject} has ${counted(terms.length, "term")} in generation ${generation}.${lead}`;
  const shareOf = ({ size }) => `(${+((100 * size) / named).toFixed(1)}%)`;
  showLegend(element("terms"), space, terms, shareOf);
}

// Name the nearest survey language, and return its system, if there is one.
function showLanguage() {
  element("nearest").hidden = !view().nearest;
  const [number, gnid] = view().nearest?.[run().generations[frame()]] ?? [];
  const language = languages[number];
  element("language").style.display = language ? "" : "none";
  const system = language && unpack(language.frame, language.terms);
  element("likeness").textContent = system
    ? `${language.name}, at gNID ${gnid}. Its map has ${counted(system.terms.length, "term")}.`
    : "No language of the survey has anything in common with it.";
  return system;
}

function showCursor() {
  const { space } = condition();
  const colour = cursor.within(space);
  ["word", "language-word"].forEach((id, place) => {
    const system = systems[place];
    const word = system?.terms[system.modal[colour]]?.term ?? (imported ? "no answer" : "no word");
    element(id).textContent = system ? `${capitalised(colourName(space, colour))}: ${word}` : "";
    if (system) pictures[place].showCursor();
  });
  cursor.announce(space, element("word").textContent);
}

function show() {
  const generation = run().generations[frame()];
  systems = [unpack(view().frames[frame()], view().terms), showLanguage()];
  showControls(generation);
  const { space } = condition();
  systems.forEach((system, place) => system && pictures[place].showSystem(space, system));
  const { noun, paint_for_words } = space;
  const paint = paint_for_words ? "only to tell it from others" : "as that word's prototype";
  element("key").textContent =
    `Each ${noun} has its commonest ${imported ? "answer" : "word"}, painted ${paint}.`;
  showTerms(systems[0], generation);
  showCursor();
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
  const place = { Home: 0, End: Infinity }[event.key] ?? frame() + STEPS[event.key];
  if (Number.isNaN(place) || event.altKey || event.metaKey) return;
  event.preventDefault();
  pause();
  goToFrame(place);
  remember();
});

addEventListener("resize", show);
addEventListener("hashchange", remember);
addEventListener("pageshow", show);
show();
