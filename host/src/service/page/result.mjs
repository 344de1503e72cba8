// The verdict on a fetch, and the views of its result.

import { byId, duration, element } from "./dom.mjs";

/**
 * @typedef {object} Result
 * @property {{kind: string, message: string} | null} error
 * @property {boolean} complete
 * @property {string} stop_reason
 * @property {string | null} detail
 * @property {{seen: string, advice: string}[]} leads
 * @property {string} tier
 * @property {number} status
 * @property {number} pages
 * @property {number} elapsed_ms
 * @property {{kind: string, cycles: number}[]} acts
 * @property {string[]} warnings
 * @property {"html" | "clean" | "markdown" | "csv" | null} content
 * @property {Record<string, string>[]} [rows]
 * @property {{columns: string[], taken: boolean}[]} [lists]
 * @property {string | null} html
 * @property {string} [body_base64]
 */

/** Laying out more text than this would freeze the page. */
const LONGEST_SOURCE = 500_000;
const LONGEST_PREVIEW = 5_000_000;
const MOST_ROWS = 1000;
/** The site's own style sheets are not loaded. */
const PREVIEW_STYLE = `body { font: 14px/1.5 system-ui, "Liberation Sans", sans-serif; margin: 18px 22px; color: #182220 }
  h1 { font-size: 22px } a { color: #0f766e } p { margin: 0.2em 0 0.6em } img, svg { max-width: 100%; max-height: 16em }
  table { border-collapse: collapse } td, th { border: 1px solid #dde2e0; padding: 3px 8px }`;

const buttons = [...byId("views").querySelectorAll("button")];
const download = /** @type {HTMLAnchorElement} */ (byId("download"));

/**
 * @param {"good" | "partial" | "bad" | "plain"} tone
 * @param {string} headline
 * @param {string} detail
 * @param {Record<string, string | number>} facts
 * @param {string[]} warnings
 */
export function showVerdict(tone, headline, detail, facts = {}, warnings = []) {
  byId("verdict").hidden = false;
  byId("verdict").dataset.tone = tone;
  byId("headline").textContent = headline;
  byId("detail").textContent = detail;
  byId("warnings").replaceChildren(...warnings.map((warning) => element("li", warning)));
  const rows = Object.entries(facts).map(([name, fact]) => element("div", element("dt", name), element("dd", `${fact}`)));
  byId("facts").replaceChildren(...rows);
}

export function clearResult() {
  byId("views").hidden = true;
  byId("view").replaceChildren();
  URL.revokeObjectURL(download.href);
}

/** @param {{kind: string, message: string}} error */
export function showFailure({ kind, message }) {
  showVerdict("bad", `Failed: ${spaced(kind)}`, message);
}

/**
 * The first lead is the verdict's detail already.
 * @param {Result["leads"]} leads
 */
const advice = (leads) => leads.map(({ seen, advice }, at) => (at ? `${seen}; ${advice}` : advice));

/**
 * @param {Result} result
 * @param {string} command The same request, for a shell.
 */
export function showResult(result, command) {
  const { error, html, body_base64, content, rows, ...rest } = result;
  if (error) return showFailure(error);
  const bytes = body_base64 ? Uint8Array.from(atob(body_base64), (letter) => letter.charCodeAt(0)) : (html ?? "");
  // With the type of a page, opening the link would run it with this origin's rights.
  const file = new Blob([bytes], { type: "application/octet-stream" });
  const facts = { Tier: result.tier, Status: result.status, Pages: result.pages, Size: size(file.size), Time: duration(result.elapsed_ms) };
  if (result.complete) showVerdict("good", "Complete", summary(result.acts), facts, result.warnings);
  else showVerdict("partial", `Partial: ${spaced(result.stop_reason)}`, result.detail ?? "", facts, [...advice(result.leads), ...result.warnings]);

  const isPage = content === "html" || content === "clean";
  download.href = URL.createObjectURL(file);
  download.download = `page.${isPage ? "html" : content ? content.replace("markdown", "md") : html === null ? "bin" : "txt"}`;
  /** @type {Record<string, (() => HTMLElement) | false>} */
  const views = {
    preview: isPage && html !== null && html.length <= LONGEST_PREVIEW && (() => preview(html)),
    table: rows !== undefined && (() => table(rows, result.lists?.find(({ taken }) => taken)?.columns ?? [])),
    source: html !== null && (() => text(html)),
    json: () => text(JSON.stringify({ ...rest, content, error, [html === null ? "body_base64" : "html"]: "…" }, null, 2)),
    curl: () => text(command),
  };
  for (const button of buttons) {
    const view = views[button.value];
    button.hidden = !view;
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      if (view) byId("view").replaceChildren(view());
    };
  }
  byId("views").hidden = false;
  buttons.find((button) => !button.hidden)?.click();
}

/**
 * The sandbox and the page's policy stop scripts and loads. Neither covers the connections that a browser opens
 * ahead of time for a hint, a frame or a hovered link, so those go.
 * @param {string} html
 */
function preview(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const unwanted = "link, meta, base, script, noscript, template, iframe, frame, object, embed, video, audio";
  for (const node of page.querySelectorAll(unwanted)) node.remove();
  for (const link of page.querySelectorAll("a, area")) {
    link.removeAttribute("xlink:href");
    if (link.hasAttribute("href")) link.setAttribute("href", "about:srcdoc#");
  }
  page.head.prepend(element("style", PREVIEW_STYLE));
  const frame = element("iframe");
  frame.title = "The fetched page";
  frame.setAttribute("sandbox", "");
  frame.srcdoc = `<!doctype html>${page.documentElement.outerHTML}`;
  return frame;
}

/**
 * @param {Record<string, string>[]} rows
 * @param {string[]} columns
 */
function table(rows, columns) {
  const lines = rows.slice(0, MOST_ROWS).map((row) => element("tr", ...columns.map((name) => element("td", row[name]))));
  const head = element("thead", element("tr", ...columns.map((name) => element("th", name))));
  const count = element("caption", rows.length > MOST_ROWS ? `The first ${MOST_ROWS} of ${rows.length} rows` : `${rows.length} rows`);
  return Object.assign(element("div", element("table", count, head, element("tbody", ...lines))), { className: "rows", tabIndex: 0 });
}

/** @param {string} whole */
function text(whole) {
  const rest = whole.length > LONGEST_SOURCE ? "\n\n… The download has the rest." : "";
  return Object.assign(element("pre", whole.slice(0, LONGEST_SOURCE), rest), { tabIndex: 0 });
}

/** @param {Result["acts"]} acts */
function summary(acts) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { kind, cycles } of acts) counts.set(kind, (counts.get(kind) ?? 0) + cycles);
  const done = [...counts].map(([kind, count]) => `${spaced(kind)} × ${count}`).join(", ");
  return done ? `Nothing was left to do after ${done}.` : "There was nothing more to reveal.";
}

/** @param {string} name */
const spaced = (name) => name.replaceAll("_", " ");

/** @param {number} bytes */
const size = (bytes) => (bytes < 1e3 ? `${bytes} B` : bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} KB` : `${(bytes / 1e6).toFixed(1)} MB`);
