// The bar above the pictures: Play, Step, Reset, the generation, the group, and Stop.

import { byId, setOptions, withCode } from "./dom.js";
import { capitalised } from "./picture.js";

const MILLISECONDS_BEFORE_BUSY = 400;
const MOST_SECONDS_BEHIND = 1;

export class Player {
  #clock = null;
  #lastTick = 0;
  #owed = 0;
  #busyTimer = null;

  constructor(session) {
    this.session = session;
    byId("play").onclick = () => (this.#clock ? this.pause() : this.#play());
    byId("speed").onchange = () => this.#clock && this.#play();
    byId("step").onclick = () => this.#pauseAt(session.wanted.goal + 1);
    byId("reset").onclick = () => this.#pauseAt(0);
    byId("scrubber").oninput = ({ target }) => this.#pauseAt(target.valueAsNumber);
    byId("group").onchange = ({ target }) => session.want({ group: target.value, agent: 0 });
    byId("stop").onclick = () => {
      this.pause();
      session.stop();
    };
  }

  pause() {
    if (this.#clock) this.session.goNoFurther();
    clearInterval(this.#clock);
    this.#clock = null;
    byId("play").textContent = "Play";
  }

  /** Offer Stop once work has gone on for long enough to be noticed. */
  noteRequest() {
    this.#busyTimer ??= setTimeout(() => {
      if (!this.session.settings) return;
      byId("stop").ariaDisabled = false;
      byId("progress").textContent = "Working. Stop keeps what is on screen.";
    }, MILLISECONDS_BEFORE_BUSY);
  }

  noteRest() {
    clearTimeout(this.#busyTimer);
    this.#busyTimer = null;
    byId("stop").ariaDisabled = true;
    byId("progress").textContent = "";
  }

  show() {
    const { settings, generation, wanted, present } = this.session;
    const hasArrived = !present || wanted.goal === generation;
    if (hasArrived || this.#clock) this.noteRest();
    if (!settings) return;
    byId("generation").textContent = generation;
    byId("last").textContent = byId("scrubber").max = settings.generations;
    byId("scrubber").value = this.#clock ? generation : wanted.goal;
    byId("step").ariaDisabled = generation === settings.generations;
    byId("groups").hidden = !settings.groups.length;
    byId("group-label").textContent = settings.group_label;
    const all = settings.frozen.length ? "Everyone who is not frozen" : "Everyone";
    const everyone = wanted.view === "population" ? [["", all]] : [];
    setOptions(byId("group"), [...everyone, ...settings.groups.map((name) => [name, name])]);
    byId("group").value = settings.groups.includes(wanted.group) ? wanted.group : settings.group;
    if (present && hasArrived && generation === settings.generations) {
      this.pause();
      if (wanted.view === "population") {
        byId("progress").textContent = "This is the last generation. Raise Generations to go on.";
      }
    }
  }

  tell(message, isProblem = false) {
    byId("message").replaceChildren(...withCode(capitalised(message)));
    byId("message").classList.toggle("problem", isProblem);
  }

  #play() {
    const { settings, generation, wanted, refusal } = this.session;
    if (!settings?.generations || refusal) return;
    this.pause();
    this.#clock = setInterval(() => this.#tick(), 1000 / byId("speed").value);
    byId("play").textContent = "Pause";
    this.#lastTick = performance.now();
    this.#goTo(generation === settings.generations ? 0 : wanted.goal + 1);
  }

  /** A busy machine keeps time by drawing several generations at once, up to a point. */
  #tick() {
    const [now, speed] = [performance.now(), Number(byId("speed").value)];
    this.#owed += ((now - this.#lastTick) / 1000) * speed;
    this.#lastTick = now;
    const { wanted, generation } = this.session;
    const steps = Math.round(this.#owed);
    this.#owed -= steps;
    const furthest = generation + Math.ceil(speed * MOST_SECONDS_BEHIND);
    if (steps && wanted.goal < furthest) this.#goTo(Math.min(wanted.goal + steps, furthest));
  }

  #pauseAt(generation) {
    this.pause();
    this.#goTo(generation);
  }

  #goTo(generation) {
    this.session.want({ goal: Math.min(generation, this.session.settings?.generations ?? 0) });
  }
}
