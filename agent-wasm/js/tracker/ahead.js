// Sends the requests that the agent has guessed, and keeps each answer until the page asks for just that.
import { apply, bridge, listen, signal } from './causes.js';

/**
 * @typedef {import('./gate.js').Outgoing} Outgoing
 * @typedef {Outgoing & { headers: string, body: string }} Guess
 */

const MOST_KEPT = 12;

// Taken before they are wrapped, since a guess is no work that anyone waits for.
const [NativeXHR, NativePromise] = [XMLHttpRequest, Promise];
const { open, setRequestHeader, send, overrideMimeType } = XMLHttpRequest.prototype;

/** The answers, by the way and the request that they were asked for with. @type {Map<string, Promise<any>>} */
const answers = new Map();
/** @type {Guess[]} */
let own = [];
let plan = { after: '', guesses: /** @type {Guess[]} */ ([]) };
let hasFailed = false;

/** @param {Outgoing} request */
const keyOf = ({ method, url, headers = '', body }) => `${method} ${url}\n${headers}\n${body}`;

/** The page has made a request by itself, which may be the first of a series. @param {Guess} request */
export function noteOwn(request) {
  own = [...own.slice(-MOST_KEPT), request];
}

export const takeOwnRequests = () => own.splice(0);

/** @param {[Guess, Guess[]]} planned */
export function sendAfter([request, guesses]) {
  plan = { after: keyOf(request), guesses };
}

export const dropGuesses = () => answers.clear();

/** How to make a body of the same type from text; none for one that text does not hold whole. @param {unknown} body @returns {((text: string) => any) | undefined} */
function makerOf(body) {
  if (body == null) return () => null;
  if (typeof body === 'string') return String;
  if (body instanceof URLSearchParams) return (text) => new URLSearchParams(text);
  if (!(body instanceof FormData) || [...body.values()].some((value) => typeof value !== 'string' || value.length >= 2048)) return undefined;
  return (text) => [...new URLSearchParams(text)].reduce((form, [name, value]) => (form.append(name, value), form), new FormData());
}

/** @param {string} lines @returns {[string, string][]} */
const headersOf = (lines) => [...lines.matchAll(/^(.+?): (.*)$/gm)].map(([, name, value]) => [name, value]);

/**
 * Sends what was planned to follow `request`.
 * @param {string} way How the page sends it and reads its answer.
 * @param {Outgoing} request
 * @param {unknown} body As the page gave it.
 * @param {(url: string, headers: [string, string][], body: any) => Promise<{ status: number }>} ask
 */
export function readAhead(way, request, body, ask) {
  const make = plan.guesses.length && !hasFailed && plan.after === keyOf(request) && makerOf(body);
  if (!make) return;
  for (const guess of plan.guesses.splice(0)) {
    signal(bridge, 'passed', { method: guess.method, url: guess.url, is_own: false });
    answers.set(way + keyOf(guess), ask(guess.url, headersOf(guess.headers), make(guess.body)).catch(() => ({ status: 0 })));
  }
  for (const key of [...answers.keys()].slice(0, -MOST_KEPT)) answers.delete(key);
}

/** The answer to a guess at this very request. @param {string} way @param {Outgoing} request */
export function takeGuessed(way, request) {
  const answer = answers.size ? answers.get(way + keyOf(request)) : undefined;
  if (answer) answers.delete(way + keyOf(request));
  return answer;
}

/** Whether a guess's answer will do. It may have failed only for being early, and then the page must not hear of it. @param {number} status */
export function isUsable(status) {
  const isAnswer = (status > 0 && status < 400) || status === 404 || status === 410;
  hasFailed ||= !isAnswer;
  return isAnswer;
}

/** Sends a request with the settings of `model`. @param {XMLHttpRequest} model @param {string} method @param {string | undefined} mime @returns {Parameters<typeof readAhead>[3]} */
export const askLike = (model, method, mime) => (url, headers, body) => new NativePromise((done) => {
  const xhr = new NativeXHR();
  apply(open, xhr, [method, url]);
  Object.assign(xhr, { responseType: model.responseType, withCredentials: model.withCredentials });
  if (mime) apply(overrideMimeType, xhr, [mime]);
  for (const header of headers) apply(setRequestHeader, xhr, header);
  listen(xhr, 'loadend', () => done(xhr));
  apply(send, xhr, [body]);
});
