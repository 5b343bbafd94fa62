// The card of variant A or B: its controls, its check result and its tokens.

import { cloneTemplate, createElement, showError } from "./elements.js";
import { OutputPanel } from "./output.js";
import { AbortingClient } from "./requests.js";

const CUSTOM_REGEX = "custom";
const MARK_CLASS = "\\p{M}";

export class VariantCard {
  #customRegex = "";
  #checkClient = new AbortingClient("check");
  #checkState = { regex: null, isDone: false };
  #tokensHtml = null;

  constructor(side, { presets, tokenizers }, initialVariant, { onChange, onDownload }) {
    this.side = side;
    this.element = cloneTemplate("variant");
    this.element.id = side;
    this.element.ariaLabel = `Variant ${side}`;
    this.getElement("badge").textContent = side;
    this.getElement("download").ariaLabel = `Download tokenizer ${side}`;
    this.getElement("pattern-error").id = `pattern-error-${side}`;

    this.notesOutput = new OutputPanel([this.getElement("pattern-notes")], ({ variants }) => variants[side]);
    const selectTokenInputs = ({ variants, ...otherSettings }) => [variants[side], otherSettings];
    this.tokensOutput = new OutputPanel([this.getElement("token-view")], selectTokenInputs);

    const [source, regex, marks] = ["source", "regex", "marks"].map((name) => this.getElement(name));
    source.ariaLabel = `Pattern or tokenizer ${side}`;
    regex.ariaLabel = `Regex ${side}`;
    marks.ariaLabel = `+marks ${side}`;
    regex.setAttribute("aria-describedby", `pattern-error-${side}`);
    const patterns = Object.keys(presets).map((name) => new Option(name, `pattern:${name}`));
    source.append(
      createOptionGroup("Train with a pattern", [...patterns, new Option("Custom regex", CUSTOM_REGEX)]),
      createOptionGroup("Use a pretrained tokenizer", tokenizers.map((name) => new Option(name, `tokenizer:${name}`))),
    );
    const updateSourceFromRegex = () => {
      // Pasted text often starts or ends with a line break, which would be an invisible part of the pattern.
      const trimmedRegex = regex.value.replace(/^\n+|\n+$/g, "");
      if (trimmedRegex !== regex.value) regex.value = trimmedRegex;
      const preset = Object.keys(presets).find((name) => presets[name] === regex.value);
      source.value = preset ? `pattern:${preset}` : CUSTOM_REGEX;
      if (!preset) this.#customRegex = regex.value;
    };
    const updateRegexFromSource = () => {
      regex.value = source.value === CUSTOM_REGEX ? this.#customRegex : (presets[this.#getSourceName("pattern")] ?? "");
      regex.readOnly = marks.disabled = this.#getSourceName("tokenizer") !== null;
    };
    marks.checked = initialVariant.marks;
    this.#customRegex = regex.value = initialVariant.pattern;
    updateSourceFromRegex();
    if (initialVariant.tokenizer) source.value = `tokenizer:${initialVariant.tokenizer}`;
    updateRegexFromSource();

    source.addEventListener("change", () => {
      updateRegexFromSource();
      onChange();
    });
    regex.addEventListener("input", () => {
      updateSourceFromRegex();
      onChange();
    });
    regex.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
    marks.addEventListener("change", onChange);
    this.getElement("download").addEventListener("click", () => onDownload(side));
  }

  getElement(className) {
    return this.element.querySelector(`.${className}`);
  }

  /** Return the name of the selected "pattern" or "tokenizer", or null if the selection has the other type. */
  #getSourceName(sourceType) {
    const { value } = this.getElement("source");
    return value.startsWith(`${sourceType}:`) ? value.slice(sourceType.length + 1) : null;
  }

  readControls() {
    const tokenizer = this.#getSourceName("tokenizer");
    if (tokenizer !== null) return { tokenizer };
    return { pattern: this.getElement("regex").value, marks: this.getElement("marks").checked };
  }

  updateStaleness(experiment) {
    this.notesOutput.updateStaleness(experiment);
    this.tokensOutput.updateStaleness(experiment);
  }

  renderTraining(experiment, { error, regex, isCustom, note }) {
    showError(this.getElement("pattern-error"), { error });
    this.getElement("regex").ariaInvalid = String(Boolean(error));
    if (error) return;
    const { tokenizer, pattern, marks } = experiment.variants[this.side];
    if (tokenizer) this.getElement("regex").value = regex;
    const rewriteNodes = marks && regex !== pattern ? ["With +marks it runs as ", highlightMarks(regex), " "] : [];
    this.getElement("rewritten").replaceChildren(...rewriteNodes, note);
    this.notesOutput.markRendered(experiment);
    const regexToCheck = isCustom ? regex : null;
    if (regexToCheck !== this.#checkState.regex) {
      this.#checkState = { regex: regexToCheck, isDone: false };
      this.#renderVerdict(isCustom ? "Checking…" : "", "");
    }
  }

  renderTokens(experiment, { error, html, vocabulary }) {
    showError(this.getElement("tokens-error"), { error });
    if (error) return;
    this.tokensOutput.markRendered(experiment);
    this.getElement("vocabulary").textContent = `Vocabulary: ${vocabulary}`;
    // The server escapes all text. Keeping identical HTML preserves the position of the merge slider.
    if (html !== this.#tokensHtml) this.getElement("tokens").innerHTML = this.#tokensHtml = html;
  }

  startCheck(experiment) {
    if (this.#checkState.regex === null || this.#checkState.isDone || this.#checkClient.isBusy) return;
    this.#checkClient.send({ ...experiment, side: this.side }, ({ error, verdict, passed }) => {
      this.#checkState.isDone = !error;
      this.#renderVerdict(error ?? verdict, passed ? "passed" : "failed");
    });
  }

  abortCheck() {
    this.#checkClient.abort();
  }

  #renderVerdict(text, outcome) {
    this.getElement("verdict").textContent = text;
    this.getElement("verdict").dataset.outcome = outcome;
  }
}

function createOptionGroup(label, options) {
  const optgroup = createElement("optgroup", { label });
  optgroup.append(...options);
  return optgroup;
}

function highlightMarks(regex) {
  const code = createElement("code");
  for (const [index, regexSegment] of regex.split(MARK_CLASS).entries()) {
    if (index) code.append(createElement("mark", { textContent: MARK_CLASS }));
    code.append(regexSegment);
  }
  return code;
}
