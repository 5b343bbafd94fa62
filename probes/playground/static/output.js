// Tracks whether a rendered result matches the current controls, and marks it as out of date if not.

const DIM_DELAY_MILLISECONDS = 300; // Avoids flicker, because most replies arrive within this delay.

export class OutputPanel {
  #renderedInputs = null;
  #dimTimerId = null;

  /** `selectInputs` returns the part of an experiment that `elements` depend on. */
  constructor(elements, selectInputs) {
    Object.assign(this, { elements, selectInputs });
  }

  markRendered(experiment) {
    this.#renderedInputs = JSON.stringify(this.selectInputs(experiment));
  }

  /** Update the classes of the elements, and return whether they are out of date. */
  updateStaleness(experiment) {
    const inputs = JSON.stringify(this.selectInputs(experiment));
    const isStale = this.#renderedInputs !== null && this.#renderedInputs !== inputs;
    this.#toggleClass("stale", isStale);
    if (isStale) {
      this.#dimTimerId ??= setTimeout(() => this.#toggleClass("dimmed", true), DIM_DELAY_MILLISECONDS);
    } else {
      clearTimeout(this.#dimTimerId);
      this.#dimTimerId = null;
      this.#toggleClass("dimmed", false);
    }
    return isStale;
  }

  #toggleClass(className, isSet) {
    for (const element of this.elements) element.classList.toggle(className, isSet);
  }
}
