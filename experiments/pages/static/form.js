// The settings: the experiment, its conditions and sweep, and a control for each key.

import { arrange, byId, element, setOptions, withCode } from "./dom.js";
import { capitalised } from "./picture.js";

export class Form {
  #controls = new Map();
  #sections = new Map();

  constructor(session) {
    this.session = session;
    byId("restore").onclick = () =>
      session.change("experiment", JSON.stringify(session.settings.form.experiment));
  }

  /** Show the settings of the run on screen. */
  show() {
    const { form } = this.session.settings;
    byId("notes").replaceChildren(
      ...form.notes.map((note) => element("p", { class: "note" }, note)),
      ...form.warnings.map((warning) => element("p", { class: "warning" }, capitalised(warning))),
    );
    const before = this.#controls;
    this.#controls = new Map();
    const rowsOf = (controls) => controls.map((control) => this.#row(control, before));
    arrange(byId("menus"), rowsOf(form.menus));
    const bySection = Map.groupBy(form.controls, (control) => control.section);
    const sections = [...bySection].map(([name, controls]) => {
      const section = this.#section(name);
      arrange(section.lastChild, rowsOf(controls));
      return section;
    });
    arrange(byId("controls"), sections);
  }

  /** Send what has been typed and not entered. A tap on a button does not always do that. */
  sendTyped() {
    for (const control of this.#controls.values()) control.sendIfTyped();
  }

  /** Put a message beside a key's control. False if it has none. */
  complain(key, message) {
    this.#controls.get(key)?.complain(capitalised(message));
    return this.#controls.has(key);
  }

  get hasComplaint() {
    return [...this.#controls.values()].some((control) => control.isRefused);
  }

  /** Put each refused control back to the run's value, unless it is the one now in use. */
  dropComplaints(inUse) {
    for (const control of this.#controls.values()) {
      if (control.isRefused && !control.row.contains(inUse)) control.reset();
    }
  }

  /** A control is kept for as long as it looks the same, so that it keeps the focus. */
  #row(described, before) {
    const { key, kind, label, slider, choices } = described;
    const look = JSON.stringify([kind, label, slider, kind === "ticks" ? choices : []]);
    const isKept = before.get(key)?.look === look;
    const control = isKept
      ? before.get(key)
      : new Control(described, look, (value) => this.session.change(key, value));
    control.show(described, isKept && this.session.isChanging(key));
    this.#controls.set(key, control);
    return control.row;
  }

  #section(name) {
    if (!this.#sections.has(name)) {
      const heading = element("summary", {}, capitalised(name));
      const section = name ? element("details", {}, heading) : element("div");
      section.append(element("div"));
      this.#sections.set(name, section);
    }
    return this.#sections.get(name);
  }
}

// Numbers are typed as text, since a browser would silently drop one that it cannot read.
const INPUTS = {
  menu: () => element("select"),
  switch: () => element("input", { type: "checkbox" }),
  ticks: () => element("fieldset"),
  number: () => element("input", { class: "number", autocomplete: "off" }),
  list: () =>
    element("input", { class: "list", autocomplete: "off", placeholder: "Separate with commas" }),
  fixed: () => element("code", { title: "This can be set only in a config file" }),
};
let made = 0;

/** One setting, with its label, its help, and the place for a message about it. */
class Control {
  isRefused = false;
  /** What the control held when it was last sent or filled in. */
  #settledText = "";

  /** `send` is called with the text of a new value. */
  constructor({ key, kind, label, slider, choices }, look, send) {
    const id = `control-${made++}`;
    Object.assign(this, { kind, look, send, input: INPUTS[kind]() });
    this.input.id = id;
    this.input.setAttribute("aria-describedby", `${id}-problem ${id}-remark ${id}-help`);
    this.input.onchange = () => this.#sendIfNew();
    if (kind === "ticks") this.input.append(...choices.map(tick));
    this.problem = element("p", { id: `${id}-problem`, class: "problem", role: "alert" });
    this.remark = element("p", { id: `${id}-remark`, class: "remark" });
    this.help = element("p", { id: `${id}-help`, class: "help" });
    const name = element("label", { for: id, title: key }, label);
    this.row = element("div", { class: "control", "data-key": key }, name, this.input);
    if (slider) this.row.append(this.#makeSlider(slider, label));
    this.row.append(this.problem, this.remark, this.help);
  }

  /** Take the run's value. What the user has since typed or chosen stays in the control. */
  show(described, hasLaterValue) {
    this.described = described;
    // A key with no effect is greyed, and can still be changed before it is needed.
    this.row.classList.toggle("idle", described.idle);
    this.remark.textContent = described.remark;
    this.help.replaceChildren(...withCode(described.help));
    if (hasLaterValue || this.#isBeingTyped) return;
    if (this.kind === "menu") setOptions(this.input, described.choices);
    this.reset();
  }

  reset() {
    const { text } = this.described;
    this.complain("");
    this.#setText(text);
    if (this.slider) Object.assign(this.slider, { value: text, disabled: Number.isNaN(+text) });
  }

  /** A refused value stays in the control: text to be corrected, an option to be stepped past. */
  complain(message) {
    const { text, choices } = this.described;
    const kept = new Map(choices).get(text) ?? (text || "none");
    this.isRefused = this.input.ariaInvalid = Boolean(message);
    this.problem.textContent = message && `${message} The run on screen keeps ${kept}.`;
  }

  sendIfTyped() {
    if (this.#isBeingTyped) this.#sendIfNew();
  }

  get #isBeingTyped() {
    return ["number", "list"].includes(this.kind) && this.input.value !== this.#settledText;
  }

  #sendIfNew() {
    const text = this.#text();
    if (text === this.#settledText) return;
    this.#settledText = text;
    this.send(text);
  }

  #text() {
    if (this.kind === "switch") return String(this.input.checked);
    if (this.kind !== "ticks") return this.input.value;
    return `[${[...this.input.querySelectorAll(":checked")].map((box) => box.value)}]`;
  }

  #setText(text) {
    this.#settledText = text;
    if (this.kind === "switch") this.input.checked = text === "true";
    else if (this.kind === "fixed") this.input.textContent = text;
    else if (this.kind !== "ticks") this.input.value = text;
    else {
      for (const box of this.input.elements) {
        box.checked = JSON.parse(text).includes(JSON.parse(box.value));
      }
    }
  }

  #makeSlider([min, max, step], label) {
    this.slider = element("input", { type: "range", min, max, step, "aria-label": label });
    this.slider.oninput = () => {
      this.input.value = this.slider.value;
      this.#sendIfNew();
    };
    return this.slider;
  }
}

function tick([value, label]) {
  return element("label", {}, element("input", { type: "checkbox", value }), " ", label);
}
