// The bar at the foot of a form: what is going on, how to cancel it, and what went wrong.
import { setText } from "./dom.js";

export class Activity {
  #screen;
  #current;

  constructor(screen) {
    this.#screen = screen;
    this.#part("cancel").onclick = () => this.cancel();
  }

  #part(name) {
    return this.#screen.querySelector(`.${name}`);
  }

  cancel() {
    this.#current?.abort();
  }

  complain(message) {
    setText(this.#part("problem"), message);
  }

  // run cancels any earlier work. It returns false if this work fails, and shows why.
  async run(label, work) {
    this.cancel();
    const { signal } = (this.#current = new AbortController());
    const started = Date.now();
    const clock = setInterval(() => setText(this.#part("elapsed"), `${Math.round((Date.now() - started) / 1000)} s`), 1000);
    setText(this.#part("elapsed"), "");
    setText(this.#part("doing"), label);
    this.complain("");
    this.#setBusy(true);
    try {
      await work(signal);
      return true;
    } catch (error) {
      if (!signal.aborted) this.complain(error.message);
      return signal.aborted;
    } finally {
      clearInterval(clock);
      if (signal === this.#current.signal) this.#setBusy(false);
    }
  }

  #setBusy(busy) {
    this.#part("output").ariaBusy = String(busy);
    this.#part("progress").hidden = !busy;
  }
}

// refuse stops an activity at a field that needs the user's attention.
export function refuse(field, message) {
  field.closest("details")?.setAttribute("open", "");
  field.focus();
  throw new Error(message);
}
