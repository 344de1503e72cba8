// The form, and the conversation with the service.

import { byId } from "./dom.mjs";
import { clearResult, showFailure, showResult, showVerdict } from "./result.mjs";
import { addSteps, clearSteps } from "./timeline.mjs";

const form = /** @type {HTMLFormElement} */ (byId("form"));
const token = /** @type {HTMLInputElement} */ (byId("token"));
const numbers = [...form.querySelectorAll("input")].filter((input) => input.type === "number");
const endpoint = new URL("v1/fetch", location.href);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (byId("go").hidden) return;
  const stop = new AbortController();
  byId("cancel").onclick = () => stop.abort();
  setRunning(true);
  clearSteps();
  clearResult();
  showVerdict("plain", "Fetching…", "Asking for the page");
  try {
    await run(JSON.stringify(request()), stop.signal);
  } catch (error) {
    if (stop.signal.aborted) showVerdict("plain", "Cancelled", "The service has stopped the fetch.");
    else showVerdict("bad", "No answer from the service", error instanceof Error ? error.message : String(error));
  }
  setRunning(false);
});

Promise.all([showHealth(), showDefaults()]).catch(() => setHealth("bad", "The service does not answer"));

/** @param {boolean} isRunning */
function setRunning(isRunning) {
  byId("go").hidden = isRunning;
  byId("cancel").hidden = !isRunning;
}

/** What was filled in. The rest is left to the service's defaults. */
function request() {
  /** @type {Record<string, unknown>} */
  const fields = Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));
  for (const input of numbers) if (input.value) fields[input.name] = input.valueAsNumber;
  if (fields.a3node) fields.a3node = true;
  if (fields.content === "csv") fields.rows = true;
  return fields;
}

/**
 * @param {string} body
 * @param {AbortSignal} signal
 */
async function run(body, signal) {
  const headers = new Headers({ "Content-Type": "application/json", Accept: "text/event-stream" });
  if (token.value) headers.set("Authorization", `Bearer ${token.value.trim()}`);
  const response = await fetch(endpoint, { method: "POST", headers, body, signal });
  if (!response.ok || !response.body) return showFailure((await response.json()).error);
  for await (const events of batches(response.body)) {
    addSteps(events.filter((event) => event.type === "log"));
    const progress = events.findLast((event) => event.type === "progress");
    if (progress) showVerdict("plain", "Fetching…", progress.step.replaceAll("_", " "), { Rows: progress.rows, Pages: progress.pages });
    const last = events.find((event) => "error" in event);
    if (last) return "complete" in last ? showResult(last, curl(body)) : showFailure(last.error);
  }
  throw new Error("The connection ended before the result came.");
}

/**
 * The data of the events, as they arrive. `EventSource` cannot post. The service writes each on one line.
 * @param {ReadableStream<BufferSource>} stream
 */
async function* batches(stream) {
  const reader = stream.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = read.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice("data:".length)));
  }
}

/** @param {string} body */
function curl(body) {
  const authorization = token.value ? ' \\\n  -H "Authorization: Bearer $DOMLOADER_TOKEN"' : "";
  return `curl ${endpoint}${authorization} \\\n  --json '${body.replaceAll("'", "'\\''")}'`;
}

async function showHealth() {
  const { status, chrome, error, needs_token } = await (await fetch("healthz")).json();
  byId("token-field").hidden = !needs_token;
  if (status === "ok") setHealth("good", chrome?.replace("/", " ") ?? "Plain HTTP only");
  else setHealth("bad", error ? "Chrome does not work" : "Shutting down");
  if (error && byId("verdict").hidden) showVerdict("bad", "Pages that need a browser will fail", error.message);
}

/**
 * @param {"good" | "bad"} tone
 * @param {string} text
 */
function setHealth(tone, text) {
  byId("health").dataset.tone = tone;
  byId("health").textContent = text;
}

async function showDefaults() {
  const { properties } = (await (await fetch("openapi.json")).json()).components.schemas.FetchRequest;
  for (const input of numbers) {
    const { default: placeholder, maximum: max, description: title } = properties[input.name];
    Object.assign(input, { placeholder, max, title });
  }
}
