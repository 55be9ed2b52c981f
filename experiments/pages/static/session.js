// What the user wants to see, what the server last sent, and the requests that bring the two
// together. One request is under way at a time.

export class Session {
  /** Every request carries all of this, so no click is lost while another is being answered. */
  wanted = { view: "population", goal: 0, group: "", agent: 0, examples: [] };
  /** From the server. `settings` hold in every generation, and `history` has a row for each. */
  settings = null;
  history = [];
  present = null;
  lesson = null;
  /** Why the settings can run no population, if they can run none. */
  refusal = "";
  underWay = null;
  /** Changes of setting that are still to be sent, each a `key` and a `value`. */
  #changes = [];
  #isDue = true;
  #isHalting = false;
  #socket = new WebSocket(`ws://${location.host}/socket`);

  /** `onRequest` is called as one leaves, and `onReply` with it and the server's reply. */
  constructor({ onRequest, onReply, onLost }) {
    this.onRequest = onRequest;
    this.#socket.onopen = () => this.#sendNext();
    this.#socket.onmessage = ({ data }) => {
      const [request, reply] = [this.underWay, JSON.parse(data)];
      this.underWay = null;
      this.#takeIn(request, reply);
      onReply(request, reply);
      this.#sendNext();
    };
    this.#socket.onclose = onLost;
  }

  get generation() {
    return Math.max(0, this.history.length - 1);
  }

  get isConnected() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /** Whether a change of setting, or of one key, has not been answered yet. */
  isChanging(key) {
    const isMeant = (change) => change?.key && (key === undefined || change.key === key);
    return [this.underWay, ...this.#changes].some(isMeant);
  }

  want(changes) {
    Object.assign(this.wanted, changes);
    if ("goal" in changes) this.#isHalting = false;
    this.#isDue = true;
    this.#sendNext();
  }

  change(key, value) {
    // A slider that is being dragged need not run at every value that it has passed.
    if (this.#changes.at(-1)?.key === key) this.#changes.pop();
    this.#changes.push({ key, value });
    this.#sendNext();
  }

  /** Stay at whichever generation the request under way reaches. */
  goNoFurther() {
    if (this.underWay) this.#isHalting = true;
    else this.wanted.goal = this.generation;
  }

  /** End the work under way, and drop the changes of setting that wait for it. */
  stop() {
    if (!this.underWay || !this.settings) return;
    this.#changes = [];
    this.goNoFurther();
    // What was asked of the same view would only take as long again.
    this.#isDue &&= this.underWay.view !== this.wanted.view;
    this.#socket.send("stop");
  }

  #sendNext() {
    if (this.underWay || !this.isConnected) return;
    const { view, goal } = this.wanted;
    const isBehind = view === "population" && !this.refusal && goal !== this.generation;
    if (!(this.#isDue || isBehind || this.#changes.length)) return;
    this.#isDue = false;
    this.underWay = { ...this.wanted, ...this.#changes.shift() };
    if (this.underWay.key === "experiment") this.underWay.goal = 0;
    this.#socket.send(JSON.stringify(this.underWay));
    this.onRequest();
  }

  #takeIn(request, reply) {
    const { wanted } = this;
    const hasFailed = reply.problem || reply.stopped;
    // A refused change must not take with it whatever else the request asked for.
    const isRefusal = Boolean(reply.problem && request.key);
    this.#isDue ||= isRefusal;
    if (!hasFailed) {
      this.settings = reply.settings ?? this.settings;
      this.lesson = reply.lesson ?? null;
      this.present = reply.present ?? null;
      this.refusal = reply.refusal ?? "";
      if (reply.history) {
        this.history = [...this.history.slice(0, reply.history.first), ...reply.history.rows];
      }
      if (reply.has_new_colours) wanted.examples = [];
      wanted.goal = request.key === "experiment" ? 0 : wanted.goal;
      wanted.goal = Math.min(wanted.goal, this.settings.generations);
    }
    if (request.view === "population" && (this.#isHalting || (hasFailed && !isRefusal))) {
      wanted.goal = this.generation;
    }
    this.#isHalting = false;
  }
}
