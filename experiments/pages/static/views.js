// The live page's two views: a population, and one learner whom the user teaches.

import { drawCurves, drawGrids, drawLineage, drawSeries, isPlane } from "./charts.js";
import { arrange, byId, element, withCode } from "./dom.js";
import { Cursor, Picture, paintedWord, showLegend } from "./picture.js";
import { capitalised, colourName, counted, isLinear } from "./picture.js";

const MOST_IN_A_LEGEND = 30;
const percent = (share) => `${Math.round(share * 100)}%`;
const bdi = (word) => element("bdi", {}, word);

/** The system, the nearest language, the lineage, the measures and one agent. */
export class PopulationView {
  #columns = "";

  constructor(session) {
    this.session = session;
    this.cursor = new Cursor(() => session.present && this.#showCursor());
    this.map = new Picture(byId("map"), this.cursor);
    this.languageMap = new Picture(byId("language-map"), this.cursor);
    this.agent = new LearnerPanel(byId("agent-learner"), this.cursor);
    byId("agent").onchange = ({ target }) => {
      target.value = Math.max(1, Math.min(Math.round(target.valueAsNumber) || 1, target.max));
      session.want({ agent: target.value - 1 });
    };
  }

  show() {
    const { settings, history, present, refusal } = this.session;
    byId("refusal").hidden = !refusal;
    byId("refusal").lastElementChild.textContent = capitalised(refusal);
    byId("population").hidden = byId("headline").hidden = !present;
    if (!present) return;
    const { space } = settings;
    this.#showSystem();
    this.#showLanguage();
    this.#showCursor();
    drawLineage(byId("lineage"), space, history, settings.generations);
    byId("lineage-order").hidden = isLinear(space);
    this.#showMeasures();
    this.#showWhichAgent();
  }

  #showSystem() {
    const { settings, history, present } = this.session;
    const [{ space }, system] = [settings, history.at(-1)];
    this.map.showSystem(space, system, present.shares);
    const noteOn = ({ usage, is_new }) => percent(usage) + (is_new ? ", new" : "");
    showLegend(byId("terms"), space, system.terms, noteOn, MOST_IN_A_LEGEND);
    const pale = space.form === "ring" ? " The more adults disagree, the more of it is pale." : "";
    const paint = space.paint_for_words ? "only to tell it from others" : "as its best example";
    byId("map-help").textContent =
      `Each ${space.noun} has its commonest word, painted ${paint}.${pale} ` +
      "Beside each word is its share of all speech. " +
      `Adults know ${counted(present.n_words, "word")} in all.`;
  }

  #showLanguage() {
    const { space } = this.session.settings;
    const { nearest } = this.session.present;
    byId("nearest").hidden = !nearest;
    if (!nearest) return;
    byId("language-found").hidden = Boolean(nearest.lacking);
    if (nearest.lacking) {
      byId("language").replaceChildren(...withCode(nearest.lacking));
      return;
    }
    const gnid = ` (wcs:${nearest.number}), at a gNID of ${nearest.gnid.toFixed(3)}.`;
    byId("language").replaceChildren(element("b", {}, nearest.name), gnid);
    this.languageMap.showSystem(space, nearest);
    showLegend(byId("language-terms"), space, nearest.terms, null, MOST_IN_A_LEGEND);
  }

  /** All that depends on which colour the user points at. */
  #showCursor() {
    const { settings, history, present } = this.session;
    const colour = this.cursor.within(settings.space);
    const name = capitalised(colourName(settings.space, colour));
    const wordIn = ({ terms, modal }) => terms[modal[colour]]?.term;
    const word = wordIn(history.at(-1));
    const share = ` ${percent(present.shares[colour] ?? 0)} of the time.`;
    const said = [`${name} is `, element("b", {}, bdi(word)), share];
    byId("map-readout").replaceChildren(...(word ? said : [`${name}: no adult has a word.`]));
    this.cursor.announce(settings.space, byId("map-readout").textContent);
    this.map.showCursor();
    if (present.nearest?.terms) {
      this.languageMap.showCursor();
      byId("language-readout").replaceChildren(`${name} is `, bdi(wordIn(present.nearest)), ".");
    }
    this.agent.show(settings.space, present.agent);
  }

  #showMeasures() {
    const { settings, history, present } = this.session;
    const table = byId("measures").tBodies[0];
    if (this.#columns !== JSON.stringify(present.measures)) {
      this.#columns = JSON.stringify(present.measures);
      table.replaceChildren(...present.measures.map(measureRow));
      const defined = present.measures.filter((measure) => measure.definition);
      byId("definitions").replaceChildren(
        ...defined.flatMap(({ label, definition }) => [
          element("dt", {}, label),
          element("dd", {}, ...withCode(definition)),
        ]),
      );
    }
    // All the text first: a canvas asks for its width, and after each change that is slow.
    const texts = present.measures.map(({ column, is_count }) =>
      written(history.at(-1).measures[column] ?? null, is_count),
    );
    texts.forEach((text, place) => (table.rows[place].cells[1].textContent = text));
    // The measures that the config asks for are what its experiment is about.
    const headlines = present.measures.flatMap(({ column, label, definition }, place) => {
      const value = element("b", {}, texts[place]);
      const headline = element("span", { title: definition }, `${label} `, value);
      return settings.headline.includes(column) ? [headline] : [];
    });
    byId("headline").replaceChildren(...headlines);
    present.measures.forEach(({ column, is_share }, place) => {
      const values = history.map((row) => asNumber(row.measures[column]));
      drawSeries(table.rows[place].querySelector("canvas"), values, settings.generations, is_share);
    });
  }

  #showWhichAgent() {
    const { place, of, group, kind, is_founder, is_adult, n_examples } = this.session.present.agent;
    const box = byId("agent");
    box.max = of;
    if (document.activeElement !== box || box.value > of) box.value = place + 1;
    const who = is_founder
      ? "A founder, who speaks the start system"
      : `${is_adult ? "An adult" : "A child"}, with ${counted(n_examples, "example")}`;
    const whose = `${group && `, in ${group}`}${kind && `, of the kind ${kind}`}`;
    byId("agent-about").textContent = `of ${of}${whose}. ${who}.`;
  }
}

/** The page keeps the examples, and the server says what the learner makes of them all. */
export class LessonView {
  #buttons = new Map();

  constructor(session) {
    this.session = session;
    this.cursor = new Cursor(() => this.show());
    this.palette = new Picture(byId("palette"), this.cursor, { onPick: (c) => this.#teach(c) });
    this.learner = new LearnerPanel(byId("lesson-learner"), this.cursor);
    byId("word").oninput = () => this.show();
    byId("undo").onclick = () => this.#give(session.wanted.examples.slice(0, -1));
    byId("clear").onclick = () => this.#give([]);
  }

  show() {
    const { settings, wanted, lesson } = this.session;
    const { space } = settings;
    const word = byId("word").value.trim();
    const curve = lesson?.curves.find(({ term }) => term === word);
    const byWord = Map.groupBy(wanted.examples, ([term]) => term);
    const byColour = Map.groupBy(byWord.get(word) ?? [], ([, colour]) => colour);
    const dots = [...byColour].map(([colour, alike]) => [colour, alike.length]);
    this.palette.showColours(space, dots, curve?.membership);

    const colour = this.cursor.within(space);
    const belongs = curve
      ? [` has a membership of ${curve.membership[colour].toFixed(3)} in `, bdi(word), "."]
      : [];
    byId("palette-readout").replaceChildren(capitalised(colourName(space, colour)), ...belongs);
    this.cursor.announce(space, byId("palette-readout").textContent);
    arrange(
      byId("words"),
      [...byWord.keys()].map((term) => this.#button(term, term === word)),
    );
    byId("lesson-about").textContent = lesson?.kind ? this.#about(lesson) : "";
    byId("lesson-problem").textContent = lesson?.problem
      ? `${capitalised(lesson.problem)} Undo the example, or change the learner.`
      : "";
    this.learner.show(space, lesson ?? { curves: [] });
  }

  #about({ kind, n_examples }) {
    const { settings, wanted } = this.session;
    const noun = settings.kinds.includes(settings.group) ? "kind" : "group";
    const who = `The learner ${kind}${settings.group && `, of the ${noun} ${settings.group},`}`;
    const has = `${who} has ${counted(n_examples, "example")}.`;
    const given = wanted.examples.length;
    return given === n_examples ? has : `${has} It has not yet caught up with your ${given}.`;
  }

  #teach(colour) {
    const word = byId("word").value.trim();
    if (word) this.#give([...this.session.wanted.examples, [word, colour]]);
    else byId("word-problem").textContent = "Type a word first.";
  }

  #give(examples) {
    this.session.want({ examples });
    this.show();
  }

  #button(word, isChosen) {
    if (!this.#buttons.has(word)) {
      const button = element("button", {}, bdi(word));
      button.onclick = () => {
        byId("word").value = word;
        this.show();
      };
      this.#buttons.set(word, button);
    }
    this.#buttons.get(word).ariaPressed = isChosen;
    return this.#buttons.get(word);
  }
}

/** One learner's memberships and examples, as a chart to read and as a table. */
class LearnerPanel {
  #layout = null;

  constructor(parent, cursor) {
    this.cursor = cursor;
    this.canvas = element("canvas", { "aria-label": "The membership of each colour in each word" });
    this.help = element("p", { class: "help" });
    this.heading = element("th", { class: "value" });
    this.rows = element("tbody");
    const titles = ["Word", "Examples"].map((title) => element("th", {}, title));
    const head = element("thead", {}, element("tr", {}, ...titles, this.heading));
    parent.classList.add("learner");
    parent.append(this.canvas, this.help, element("table", {}, head, this.rows));
    cursor.follow(this.canvas, () => this.#layout);
  }

  show(space, { curves, n_terms }) {
    const colour = this.cursor.within(space);
    this.#layout = (isPlane(space) ? drawGrids : drawCurves)(this.canvas, space, curves, colour);
    const how = isPlane(space)
      ? `Each ${space.noun} fills more of its cell the higher its membership.`
      : "Each line is a word's membership.";
    const some = ` These are the ${curves.length} most heard of its ${n_terms} words.`;
    this.help.textContent = `${how} Dots are examples.${n_terms > curves.length ? some : ""}`;
    this.heading.textContent = `Membership of ${colourName(space, colour)}`;
    this.rows.replaceChildren(...curves.map((curve) => curveRow(space, curve, colour)));
  }
}

function curveRow(space, curve, colour) {
  const listed = curve.examples.map(([each, count]) => {
    // Some learners hear hues between the whole numbers.
    const name = space.names[each] ?? each.toFixed(1);
    return count > 1 ? `${name}\u00a0×${count}` : name;
  });
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, paintedWord(space, curve)),
    element("td", { class: "examples" }, element("div", {}, listed.join(", "))),
    element("td", { class: "value" }, curve.membership[colour].toFixed(3)),
  );
}

function measureRow({ column, label, definition }) {
  return element(
    "tr",
    { "data-column": column },
    element("th", { scope: "row", title: definition }, label),
    element("td", { class: "value" }),
    element("td", { "aria-hidden": true }, element("canvas")),
  );
}

function written(value, isCount) {
  if (value === null) return "–";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "string" || isCount) return String(value);
  return value.toFixed(3);
}

function asNumber(value) {
  return typeof value === "number" || typeof value === "boolean" ? Number(value) : null;
}
