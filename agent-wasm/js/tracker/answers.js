// The page's latest requests for data, each with an outline of its answer. `core/src/list/feed.rs` reads them.

/**
 * @typedef {{ fields: string[][], rows: number, samples: string[] }} Outline
 * @typedef {{ label: string, request: string, act: number, took: number, headers: () => string[][], outline?: Outline, text?: string }} Exchange
 */

const LIMITS = { exchanges: 24, request: 4000, text: 2_000_000, depth: 6, fields: 60, samples: 12, value: 400 };
const { parse } = JSON;

/** @type {Exchange[]} */
const exchanges = [];
let acts = 0;

export const beginAct = () => acts++;

/** @param {string} label @param {string} request @param {number} took @param {Exchange['headers']} headers @returns {Exchange} */
export function noteExchange(label, request, took, headers) {
  const exchange = { label, request: request.slice(0, LIMITS.request).toWellFormed(), act: acts, took: Math.round(took), headers };
  if (exchanges.push(exchange) > LIMITS.exchanges) exchanges.shift();
  return exchange;
}

/** A text is read only if the agent asks. Anything else the page may change meanwhile. @param {Exchange} exchange @param {unknown} answer */
export function noteAnswer(exchange, answer) {
  if (typeof answer !== 'string') exchange.outline = outlineOf(answer);
  else if (answer.length < LIMITS.text) exchange.text = answer;
}

/** The strings of a row, or the last texts of some markup. @param {unknown} value @param {number} depth @returns {string[]} */
function stringsOf(value, depth = 0) {
  if (typeof value !== 'string') return value && typeof value === 'object' && depth < 3 ? Object.values(value).slice(0, 20).flatMap((inner) => stringsOf(inner, depth + 1)) : [];
  const texts = value.includes('</') ? value.slice(-2000).split(/<[^>]*>/).slice(1).reverse() : [value];
  return texts.map((text) => text.trim().slice(0, 80).toWellFormed()).filter((text) => text.length > 3);
}

/** @param {unknown} answer @returns {Outline} */
function outlineOf(answer) {
  /** @type {Outline} */
  const outline = { fields: [], rows: 0, samples: [] };
  /** @param {string} key @param {any} value @param {number} depth */
  const visit = (key, value, depth) => {
    if (depth > LIMITS.depth || outline.fields.length >= LIMITS.fields) return;
    if (Array.isArray(value)) {
      if (value.length > outline.rows) Object.assign(outline, { rows: value.length, samples: stringsOf(value.at(-1)).slice(0, LIMITS.samples) });
      // A batch of queries has one answer for each.
      if (value.length === 1 && typeof value[0] === 'object') visit(key, value[0], depth + 1);
    } else if (value && typeof value === 'object') {
      for (const name of Object.keys(value).slice(0, LIMITS.fields)) visit(name, value[name], depth + 1);
    } else if (typeof value === 'string' && value.includes('</')) {
      if (!outline.rows) outline.samples = stringsOf(value).slice(0, LIMITS.samples);
    } else {
      outline.fields.push([key.toWellFormed(), String(value).slice(0, LIMITS.value).toWellFormed()]);
    }
  };
  visit('', answer, 0);
  return outline;
}

/** @param {string} text */
function parsed(text) {
  try {
    return parse(text);
  } catch {
    return text;
  }
}

/** @param {Exchange} exchange */
function report(exchange) {
  if (exchange.text !== undefined) Object.assign(exchange, { outline: outlineOf(parsed(exchange.text)), text: undefined });
  const { label, request, act, took, headers, outline: { fields, rows, samples } = outlineOf({}) } = exchange;
  return { label, request, is_recent: act === acts, took, rows, samples, fields: [...fields, ...headers().filter(([name]) => name.startsWith('x-'))] };
}

export const reportExchanges = () => exchanges.map(report);

/** @param {{ url: string, body: string }} request */
export function answerTo({ url, body }) {
  const asked = `${url} ${body}`.slice(0, LIMITS.request);
  const exchange = exchanges.findLast(({ request }) => request === asked);
  return exchange && report(exchange);
}
