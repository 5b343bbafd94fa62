// The API client. An older reply is never rendered over a newer one.

import { getElement } from "./elements.js";

const RETRY_MILLISECONDS = 1000;
let serverId = null;
let isPolling = false;

/** page.js replaces these callbacks. A restarted server may hold other corpora, so the page must reload. */
export const connection = { onReconnect: () => location.reload(), onRestart: () => location.reload() };

async function sendRequest(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    if (!options?.signal?.aborted) pollUntilReconnected();
    throw Object.assign(new Error("The server is not responding."), { details: { isOffline: true } });
  }
  const responseServerId = response.headers.get("X-Server-Id") ?? serverId;
  serverId ??= responseServerId;
  if (responseServerId !== serverId) {
    connection.onRestart();
    throw new Error("The server was restarted. Reloading…");
  }
  if (response.ok) return response;
  if (response.status === 400) {
    const details = await response.json();
    throw Object.assign(new Error(details.error), { details });
  }
  if (response.status === 413) throw new Error("The request is too large for the playground.");
  throw new Error(`This is a bug in bpelab, not in your input (${response.status}). The terminal has the details.`);
}

async function pollUntilReconnected() {
  if (isPolling) return;
  isPolling = true;
  getElement("connection-error").textContent =
    "The server is not responding. Start `bpelab play` again, and this page will reconnect.";
  do await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  while (!(await sendRequest("setup").catch(() => null)));
  isPolling = false;
  getElement("connection-error").textContent = "";
  connection.onReconnect();
}

export const getSetup = async () => (await sendRequest("setup")).json();

export const postRequest = (path, body, signal) =>
  sendRequest(path, { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body), signal });

/** Resolves to the JSON reply, or to an object with `error`. Never rejects. */
export const fetchReply = (path, body, signal) =>
  postRequest(path, body, signal)
    .then((response) => response.json())
    .catch(({ message, details }) => ({ error: message, ...details }));

/** For slow endpoints: a new request aborts the previous one, which cancels it on the server too. */
export class AbortingClient {
  #controller = null;

  constructor(path, onStateChange = () => {}) {
    Object.assign(this, { path, onStateChange });
  }

  get isBusy() {
    return this.#controller !== null;
  }

  abort() {
    this.#controller?.abort();
    this.#controller = null;
  }

  /** A request that is aborted within `delayMilliseconds` never reaches the server. */
  async send(body, onReply, delayMilliseconds = 0) {
    this.abort();
    const controller = (this.#controller = new AbortController());
    this.onStateChange();
    if (delayMilliseconds) await new Promise((resolve) => setTimeout(resolve, delayMilliseconds));
    const reply = await fetchReply(this.path, body, controller.signal);
    if (controller.signal.aborted) return;
    this.#controller = null;
    onReply(reply);
    this.onStateChange();
  }
}

/** For fast endpoints: sends one request at a time, and keeps only the newest pending request. */
export class QueueingClient {
  #pendingRequest = null;
  isBusy = false;

  constructor(path, onStateChange) {
    Object.assign(this, { path, onStateChange });
  }

  async send(body, onReply) {
    this.#pendingRequest = { body, onReply };
    if (this.isBusy) return;
    this.isBusy = true;
    this.onStateChange();
    while (this.#pendingRequest) {
      const request = this.#pendingRequest;
      this.#pendingRequest = null;
      request.onReply(await fetchReply(this.path, request.body));
    }
    this.isBusy = false;
    this.onStateChange();
  }
}
