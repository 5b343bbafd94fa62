// The corpus checkboxes, and files dropped on the page.

import { cloneTemplate, createElement, getElement, showError } from "./elements.js";
import { fetchReply } from "./requests.js";

const corpusList = getElement("corpora");
const fileError = getElement("file-error");
const readForms = getElement("read-forms");
const addButton = getElement("add-file");

export const getSelectedCorpora = () => [...corpusList.querySelectorAll("input:checked")].map(({ value }) => value);

/** Render the corpus list and add its listeners. `urlKeys` are the URL's corpus keys, which may not exist yet. */
export function setUpCorpora({ corpora, maxDroppedBytes }, urlKeys, onChange) {
  const defaultKeys = corpora.filter(({ isDefault }) => isDefault).map(({ key }) => key);
  const missingKeys = new Set(urlKeys).difference(new Set(corpora.map(({ key }) => key)));

  /** Render `corpora` with `keys` selected, or with the defaults selected if none of `keys` exists. */
  function renderCorpora(corpora, keys) {
    const selectedKeys = corpora.some(({ key }) => keys.includes(key)) ? keys : defaultKeys;
    const createChip = (corpus) => createCorpusChip(corpus, selectedKeys.includes(corpus.key), selectField, removeFile);
    corpusList.replaceChildren(...corpora.map(createChip));
  }

  /** Add the uploaded corpus `key` to the selection. If the URL contains `key`, restore the URL's selection. */
  function selectAddedCorpus({ corpora, key }) {
    renderCorpora(corpora, missingKeys.delete(key) ? urlKeys : [...getSelectedCorpora(), key]);
    onChange();
  }

  async function removeFile(key) {
    const reply = await fetchReply(`remove?${new URLSearchParams({ key })}`, {});
    showError(fileError, reply);
    if (reply.error) return;
    renderCorpora(reply.corpora, getSelectedCorpora());
    addButton.focus();
    onChange();
  }

  /** Reload the corpus `key` using `field`. Resolves to whether the request succeeded. */
  async function selectField(key, field) {
    const reply = await fetchReply(`select-field?${new URLSearchParams({ key, field })}`, {});
    showError(fileError, reply);
    if (reply.error) return false;
    selectAddedCorpus(reply);
    corpusList.querySelector(`.chip:has([value="${CSS.escape(reply.key)}"]) select`).focus();
    return true;
  }

  async function addFile(file, readOptions = {}) {
    const reply = await uploadFile(file, readOptions, maxDroppedBytes);
    [...readForms.children].find((form) => form.name === file.name)?.remove();
    if (reply.option) {
      showReadOptionsForm(file.name, reply, readOptions, (newOptions) => addFile(file, newOptions));
    } else if (reply.error) {
      fileError.append(`${reply.error}\n`);
    } else {
      selectAddedCorpus(reply);
    }
  }

  renderCorpora(corpora, urlKeys);
  corpusList.addEventListener("change", ({ target }) => {
    if (target.type !== "checkbox") return;
    missingKeys.clear(); // The user's own selection replaces the URL's.
    onChange();
  });
  listenForFiles(async (files) => {
    fileError.textContent = "";
    for (const file of files) await addFile(file);
  });
}

async function uploadFile(file, readOptions, maxBytes) {
  const advice = "pass it as an argument to `bpelab play`.";
  if (file.size > maxBytes) return { error: `${file.name} is over ${formatBytes(maxBytes)}. To use it, ${advice}` };
  const fileBytes = await file.arrayBuffer().catch(() => null);
  if (!fileBytes) return { error: `${file.name} cannot be read. If it is a directory, ${advice}` };
  return fetchReply(`drop?${new URLSearchParams({ name: file.name, ...readOptions })}`, new Blob([fileBytes]));
}

/** Ask for the field or the encoding of a file. `option` is "field" or "encoding". */
function showReadOptionsForm(fileName, { error, option, fields }, previousOptions, onSubmit) {
  const form = Object.assign(cloneTemplate("read-form"), { name: fileName });
  form.querySelector(".error").textContent = `${error}. Choose its ${option === "field" ? "column" : "encoding"}.`;
  for (const [name, value] of Object.entries(previousOptions)) form.elements[name].value = value;
  for (const name of fields.filter(Boolean)) {
    const button = createElement("button", { textContent: name, className: "chip", dir: "auto", type: "button" });
    button.addEventListener("click", () => {
      form.elements.field.value = name;
      form.requestSubmit();
    });
    form.querySelector(".fields").append(button);
  }
  const closeForm = () => {
    form.remove();
    addButton.focus();
  };
  form.addEventListener("reset", closeForm);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    onSubmit(Object.fromEntries(new FormData(form)));
    closeForm();
  });
  readForms.append(form);
  form.elements[option].focus();
}

function listenForFiles(onFiles) {
  const fileInput = getElement("file");
  addButton.addEventListener("click", () => fileInput.click());
  fileInput.addEventListener("change", () => {
    onFiles([...fileInput.files]);
    fileInput.value = ""; // Otherwise selecting the same file again fires no change event.
  });

  const dropZone = getElement("drop-zone");
  dropZone.addEventListener("dragleave", () => (dropZone.hidden = true));
  for (const type of ["dragenter", "dragover", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      dropZone.hidden = type === "drop";
      if (type === "drop") onFiles([...event.dataTransfer.files]);
    });
  }
}

function createCorpusChip(corpus, isChecked, onSelectField, onRemove) {
  const { key, label, title, byteCount, isDropped, field, fields } = corpus;
  const chip = Object.assign(cloneTemplate("corpus"), { title });
  Object.assign(chip.querySelector("input"), { value: key, checked: isChecked });
  chip.querySelector("bdi").textContent = label;
  chip.querySelector("small").textContent = formatBytes(byteCount);

  chip.querySelector(".field").hidden = field === null;
  const select = Object.assign(chip.querySelector("select"), { disabled: !isDropped, ariaLabel: `Column of ${label}` });
  for (const name of new Set([...fields, field].filter(Boolean))) select.append(new Option(name, name));
  select.value = field;
  select.addEventListener("change", async () => {
    if (!(await onSelectField(key, select.value))) select.value = field;
  });

  const button = Object.assign(chip.querySelector("button"), { hidden: !isDropped, ariaLabel: `Remove ${label}` });
  button.addEventListener("click", () => onRemove(key));
  return chip;
}

const formatBytes = (byteCount) =>
  byteCount < 1e6 ? `${Math.ceil(byteCount / 1e3)} KB` : `${Number((byteCount / 1e6).toFixed(1))} MB`;
