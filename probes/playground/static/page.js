// The entry point. After an edit, it requests training, then the tokens and the table, and then the chart.
// If training fails, the previous results stay visible and are marked as out of date.

import { getSelectedCorpora, setUpCorpora } from "./corpora.js";
import { createElement, getElement, showError } from "./elements.js";
import { OutputPanel } from "./output.js";
import { AbortingClient, QueueingClient, connection, getSetup, postRequest } from "./requests.js";
import { readUrlState, writeUrlState } from "./url_state.js";
import { VariantCard } from "./variant.js";

const URL_DELAY_MILLISECONDS = 150; // Browsers limit how often a page may change its URL.
const CHART_DELAY_MILLISECONDS = 250; // Debounces chart requests, which are slow.

const setup = await getSetup();
const initialState = readUrlState(setup);

const trainClient = new AbortingClient("train", renderStatus);
const compareClient = new AbortingClient("compare", renderStatus);
const chartClient = new AbortingClient("chart", renderStatus);
const tokensClient = new QueueingClient("tokens", renderStatus);
const callbacks = { onChange: handleTrainingEdit, onDownload: downloadTokenizer };
const cards = Object.entries(initialState.variants).map(
  ([side, variant]) => new VariantCard(side, setup, variant, callbacks),
);
const omitText = ({ text, ...otherSettings }) => otherSettings;
const comparisonOutput = new OutputPanel(["example", "summary-box", "command-box"].map(getElement), omitText);
const chartOutput = new OutputPanel([getElement("chart")], omitText);

let lastTrainedSelection = null; // The latest variants and corpora that trained without an error.
let urlTimerId = null;
const getVocabSize = () => setup.sizes[getElement("size").valueAsNumber];
const buildExperiment = (selection) => ({ ...selection, size: getVocabSize(), text: getElement("text").value });

const readControls = () =>
  buildExperiment({
    variants: Object.fromEntries(cards.map((card) => [card.side, card.readControls()])),
    corpora: getSelectedCorpora(),
  });

function requestTraining() {
  const experiment = readControls();
  compareClient.abort();
  chartClient.abort();
  for (const card of cards) card.abortCheck();
  trainClient.send(omitText(experiment), (reply) => {
    showError(getElement("corpora-error"), reply);
    document.body.classList.toggle("failed-to-train", Boolean(reply.error || reply.A.error || reply.B.error));
    if (!reply.error) {
      lastTrainedSelection = { ...experiment, variants: { ...lastTrainedSelection?.variants } };
      for (const card of cards) {
        card.renderTraining(experiment, reply[card.side]);
        if (!reply[card.side].error) lastTrainedSelection.variants[card.side] = experiment.variants[card.side];
      }
    }
    requestTokens();
    requestComparison();
  });
}

function requestTokens() {
  if (!lastTrainedSelection) return;
  const experiment = buildExperiment(lastTrainedSelection);
  tokensClient.send(experiment, (reply) => {
    showError(getElement("text-error"), reply);
    getElement("text-note").textContent = reply.note ?? "";
    if (reply.error) return;
    for (const card of cards) if (experiment.variants[card.side]) card.renderTokens(experiment, reply[card.side]);
  });
}

function requestComparison() {
  if (!lastTrainedSelection || trainClient.isBusy) return; // requestTraining calls this function again.
  const experiment = omitText(buildExperiment(lastTrainedSelection));
  const startChecks = () => cards.forEach((card) => card.startCheck(experiment));
  // If a variant from the URL has never trained successfully, skip the comparison but check the other variant.
  if (!cards.every(({ side }) => experiment.variants[side])) return startChecks();
  chartClient.abort();
  compareClient.send(experiment, (reply) => {
    showError(getElement("comparison-error"), reply);
    if (!reply.error) {
      for (const id of ["example", "summary"]) getElement(id).innerHTML = reply[id]; // Escaped by the server.
      const words = reply.command.split(/(?<= )(?=\S)/); // One span per word preserves right-to-left order.
      getElement("command").replaceChildren(...words.map((textContent) => createElement("span", { textContent })));
      getElement("command-note").textContent = reply.note;
      comparisonOutput.markRendered(experiment);
      requestChart(experiment);
    }
    startChecks(); // Pattern checks start last, so that they do not delay the comparison.
  });
}

function requestChart(experiment) {
  const renderChart = (reply) => {
    showError(getElement("comparison-error"), reply);
    if (reply.error) return;
    getElement("chart").innerHTML = reply.svg;
    chartOutput.markRendered(experiment);
  };
  chartClient.send(experiment, renderChart, CHART_DELAY_MILLISECONDS);
}

async function downloadTokenizer(side) {
  try {
    const response = await postRequest("download", { ...omitText(readControls()), side });
    const href = URL.createObjectURL(await response.blob());
    createElement("a", { href, download: `tokenizer-${side}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    getElement("download-error").textContent = "";
  } catch ({ message }) {
    getElement("download-error").textContent = `Nothing was downloaded. ${message}`;
  }
}

function renderStatus() {
  const experiment = readControls();
  for (const card of cards) card.updateStaleness(experiment);
  chartOutput.updateStaleness(experiment);
  getElement("copy").disabled = comparisonOutput.updateStaleness(experiment) || !getElement("command").textContent;
  const isBusy = [trainClient, compareClient, chartClient, tokensClient].some((client) => client.isBusy);
  document.querySelector("main").ariaBusy = String(isBusy || urlTimerId !== null);
  getElement("status").textContent = trainClient.isBusy ? "Training…" : compareClient.isBusy ? "Comparing…" : "";
}

function handleEdit() {
  getElement("download-error").textContent = getElement("url-error").textContent = "";
  urlTimerId ??= setTimeout(saveUrlState, URL_DELAY_MILLISECONDS);
}

function saveUrlState() {
  if (urlTimerId === null) return;
  clearTimeout(urlTimerId);
  urlTimerId = null;
  writeUrlState(readControls(), setup);
  renderStatus();
}

function handleTrainingEdit() {
  handleEdit();
  requestTraining();
}

function handleTextEdit() {
  handleEdit();
  renderExampleButtons();
  requestTokens();
}

function renderVocabSize() {
  getElement("size-value").textContent = getElement("size").ariaValueText = getVocabSize().toLocaleString("en");
}

function renderExampleButtons() {
  const text = getElement("text").value;
  for (const button of getElement("example-texts").children) button.ariaPressed = String(button.value === text);
}

async function copyCommand() {
  getSelection().selectAllChildren(getElement("command"));
  await navigator.clipboard.writeText(getElement("command").textContent);
  getElement("copy").textContent = "Copied";
  setTimeout(() => (getElement("copy").textContent = "Copy"), 1500);
}

for (const [textContent, value] of Object.entries(setup.examples)) {
  const button = createElement("button", { textContent, value, className: "chip" });
  button.addEventListener("click", () => {
    getElement("text").value = value;
    handleTextEdit();
  });
  getElement("example-texts").append(button);
}
Object.assign(getElement("size"), { max: setup.sizes.length - 1, value: setup.sizes.indexOf(initialState.size) });
getElement("size").addEventListener("input", () => {
  handleEdit();
  renderVocabSize();
  requestTokens();
  requestComparison();
});
getElement("text").addEventListener("input", handleTextEdit);
getElement("copy").addEventListener("click", copyCommand);
getElement("variants").append(...cards.map((card) => card.element));
addEventListener("hashchange", () => location.reload()); // Another URL was pasted into this tab.
addEventListener("beforeunload", saveUrlState);
connection.onReconnect = () => {
  getElement("download-error").textContent = getElement("file-error").textContent = "";
  requestTraining();
};
connection.onRestart = () => {
  saveUrlState();
  location.reload();
};

if (initialState.missingValues.length) {
  getElement("url-error").textContent =
    `This server does not have ${initialState.missingValues.join(" or ")}, so the page differs from what the URL ` +
    "specifies. A file that was dropped on the page has to be dropped again.";
}
getElement("text").value = initialState.text;
setUpCorpora(setup, initialState.corpora, handleTrainingEdit);
renderVocabSize();
renderExampleButtons();
requestTraining();
