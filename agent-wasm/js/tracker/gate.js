// The one way out. A request that comes of a press, or of a clock that is ahead, is put to the agent, which lets it go,
// keeps it waiting, or has a stand-in answer given. What the page does by itself in real time just goes.
import { ELSEWHERE, bridge, cause, close, enter, follow, isGrowing, listen, nativeSetTimeout, now, open, signal } from './causes.js';
import { noteOwn } from './ahead.js';
import { leadOf } from './clock.js';
import { noteCall, throttleOf } from './throttle.js';

/**
 * @typedef {import('./causes.js').Cause} Cause
 * @typedef {object} Outgoing As `Request` in `core/src/effects`.
 * @property {'data' | 'beacon' | 'resource' | 'navigation' | 'socket' | 'hidden'} channel
 * @property {string} method
 * @property {string} url
 * @property {string} [headers]
 * @property {string | (() => Promise<string>)} [body] One that takes time to read is read only if it has to be.
 *
 * @typedef {object} Later What to do with a request that does not go at once.
 * @property {() => void} [send] Without it, the request cannot wait.
 * @property {(status: number, body: string) => void} [standIn]
 */

/** The agent's word, unless it is the status of a stand-in answer. As in `agent-wasm/src/page/gate.rs`. */
const GO = 0;
const WAIT = 1;
/** What a request means stands near its start. */
const LONGEST_BODY = 1 << 18;
const MAX_UNREPORTED = 100;

const NativeURL = URL;
const decoder = new TextDecoder();

/** @type {Map<number, (word: number, body: string) => void>} */
const waiting = new Map();
/** The page's own requests that the agent has yet to hear of. @type {Outgoing[]} */
const unreported = [];
let tickets = 0;
/** Which causes are gated. @type {(from: Cause) => boolean} */
let applies = () => true;

/** @param {typeof applies} test */
export function gateOnly(test) {
  applies = test;
}

/** @param {unknown} url */
export const absolute = (url) => NativeURL.parse(String(url), document.baseURI)?.href ?? '';

/** Method and URL without the query, which may hold credentials and differs between rounds. @param {{ method: string, url: string }} request */
export function labelOf({ method, url }) {
  const parsed = NativeURL.parse(url);
  return `${method} ${parsed?.host ? `${parsed.protocol}//${parsed.host}${parsed.pathname}` : parsed?.protocol}`;
}

/** A body as text. @param {any} body @returns {Outgoing['body']} */
export function textOf(body) {
  if (body instanceof Blob) return () => body.slice(0, LONGEST_BODY).text();
  if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) return body.byteLength > LONGEST_BODY ? '' : decoder.decode(body);
  if (body instanceof FormData) return String(new URLSearchParams([...body].map(([key, value]) => [key, String(value).slice(0, 2048)])));
  return String(body ?? '');
}

/** @param {Outgoing} request @param {string} body */
const plain = (request, body) => ({ headers: '', ...request, body: body.slice(0, LONGEST_BODY).toWellFormed() });

/** @param {Outgoing} request @param {(body: string) => void} use */
function withBody({ body = '' }, use) {
  if (typeof body === 'string') use(body);
  else follow(body(), use, () => use('')).catch(() => {});
}

/** Tells the host's backstop that this request is accounted for. @param {Outgoing} request @param {Cause} from */
function depart(request, from, made = now()) {
  const { channel, method, url } = request;
  if (channel === 'data' || channel === 'socket') noteCall(labelOf(request), made);
  const isPlainResource = channel === 'resource' && method === 'GET' && !url.includes('?');
  if (url.startsWith('http') && !isPlainResource && from.press !== ELSEWHERE) signal(bridge, 'passed', { method, url, is_own: !from.press });
}

/** As `Timing` in `agent-wasm/src/page/gate.rs`. @param {Cause} from */
function timingOf({ loop, watchesClock, readClock }) {
  if (!loop?.paced || !loop.round || isGrowing(loop)) return watchesClock ? 'later' : 'at_once';
  return readClock || loop.ticks ? 'clock' : 'check';
}

let word = GO;
listen(bridge, 'domloader:ruled', ({ detail }) => (word = detail));
listen(bridge, 'domloader:resolve', ({ detail: [ticket, word, body] }) => waiting.get(ticket)?.(word, body));

/** Takes what the sender may change before the request leaves. @template T @param {T} body @returns {T} */
export const copyOf = (body) => (body instanceof ArrayBuffer || ArrayBuffer.isView(body) ? structuredClone(body) : body);

/** Says whether a request may go at once. If not, `later` hears what becomes of it. @param {Outgoing} request @param {Later} later */
export function admit(request, later) {
  const from = cause();
  const lead = leadOf(from);
  const throttle = request.channel === 'data' || request.channel === 'socket' ? throttleOf(labelOf(request), from) : 0;
  // The host's backstop sees all that a frame sends at another's bidding, but for its sockets.
  const isJudged = from.press === ELSEWHERE ? request.channel === 'socket' : Boolean(from.press || lead || throttle);
  if (!isJudged || !applies(from) || !/^(https?|wss?):|^$/.test(request.url)) {
    const mayBeRepeated = request.method !== 'GET' && !from.press && applies(from) && unreported.length < MAX_UNREPORTED;
    if (mayBeRepeated) withBody(request, (body) => unreported.push(plain(request, body)));
    if (request.channel === 'data' && !from.press && typeof request.body === 'string') noteOwn(plain(request, request.body));
    depart(request, from);
    return true;
  }
  const [ticket, since] = [++tickets, now()];
  /** @param {number} word @param {string} answer */
  const finish = (word, answer) => {
    waiting.delete(ticket);
    const waited = now() - since;
    const next = { ...from, lead: Math.max(0, lead - waited), watchesClock: false, early: null };
    if (word === GO) return enter(next), depart(request, from, since), later.send?.();
    // Never in the task that asked, as with a real answer.
    const work = open('task', 'a stand-in answer', from);
    nativeSetTimeout(() => (close(work, { ...next, stoodIn: true }), later.standIn?.(word, answer)));
  };
  /** @param {string} body */
  const ask = (body) => {
    waiting.set(ticket, finish);
    word = GO;
    const origin = { press: from.press, is_loose: from.loose, timing: timingOf(from), lead, throttle, can_wait: Boolean(later.send) };
    signal(bridge, 'judge', { ticket, request: plain(request, body), origin, own: unreported.splice(0) });
    return word;
  };
  if (typeof request.body === 'function' && later.send) {
    const work = open('task', 'a request body', from);
    withBody(request, (body) => (close(work, from), ask(body) === GO && finish(GO, '')));
    return false;
  }
  if (ask(typeof request.body === 'string' ? request.body : '') >= WAIT) return false;
  waiting.delete(ticket);
  depart(request, from);
  return true;
}
