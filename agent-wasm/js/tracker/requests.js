// `fetch` and `XMLHttpRequest`: each goes through the gate, and is then followed to its end.
import {
  bridge, cause, close, defineProperty, descend, dispatch, follow, isGrowing, listen, nativeSetTimeout, newLoop, now,
  open, pending, repeats, signal, tally, wrap, wrapConstructor, wrapProperty,
} from './causes.js';
import { askLike, isUsable, readAhead, takeGuessed } from './ahead.js';
import { noteAnswer, noteExchange } from './answers.js';
import { ahead, leadOf } from './clock.js';
import { absolute, admit, labelOf, textOf } from './gate.js';
import { renewNudges } from './timers.js';

/**
 * @typedef {import('./causes.js').Cause} Cause
 * @typedef {import('./causes.js').Work} Work
 * @typedef {import('./gate.js').Outgoing} Outgoing
 */

const [NativeHeaders, NativePromise, NativeRequest, NativeResponse] = [Headers, Promise, Request, Response];
const { now: realDate } = Date;
const FETCH_OPTIONS = ['method', 'mode', 'credentials', 'cache', 'redirect', 'referrer', 'referrerPolicy'];

/** @param {string | null} value That of `Retry-After`. @returns {number} Milliseconds. */
function delayOf(value) {
  const ms = value && (Number.isNaN(Number(value)) ? Date.parse(value) - realDate() + ahead() : Number(value) * 1000);
  return Math.min(Math.max(0, Math.ceil(ms || 0)), 2 ** 31);
}

/** Opens the work of a request, and gives the function that ends it. @param {Outgoing} request */
function startRequest(request) {
  const label = labelOf(request);
  // Only a later try of the very same request mends a failure.
  const key = `${label} ${request.url} ${typeof request.body === 'string' ? request.body : ''}`;
  const mends = tally.failures.filter((failure) => failure.key === key);
  const [from, started] = [cause(), now()];
  const again = repeats(from, label) > 1 || (from.loop !== null && from.loop.askedIn === from.loop.round - 1);
  const loop = from.loop ?? (again ? newLoop() : null);
  if (loop) {
    if (!loop.paced && again) loop.round++;
    Object.assign(loop, { askedIn: loop.round, polls: again });
  }
  const next = { ...descend(from, label, loop), early: null, stoodIn: false, watchesClock: false, lead: leadOf(from) };
  const kind = !loop?.polls ? 'request' : isGrowing(loop) ? 'growth' : loop.paced ? 'poll' : 'chain';
  const work = open(kind, label, next, loop?.polls ? loop.since : now());
  if (kind === 'request') tally.requests++;
  /** @param {number | null} status 0 when the network failed, null when the page called it off. @param {() => string[][]} headers */
  return (status, headers = () => []) => {
    const retryAfter = (status === 429 || status === 503) && headers().find(([name]) => name === 'retry-after')?.[1];
    const failed = status === 0 || (status ?? 0) >= 400;
    if (failed && kind !== 'poll') tally.failures.push({ label, key, status: status ?? 0 });
    if (status && !failed) tally.failures = tally.failures.filter((failure) => !mends.includes(failure));
    if (retryAfter && (request.method === 'GET' || from.press)) signal(bridge, 'pause', [request.url, delayOf(retryAfter)]);
    if (kind === 'request') renewNudges();
    const answered = { ...next, backingOff: failed || status === 202 };
    close(work, answered);
    const exchange = status && !failed ? noteExchange(label, key.slice(label.length + 1), now() - started, headers) : undefined;
    return { work, key, cause: answered, exchange };
  };
}

/** Waits for as long as a failed guess was told to. @param {string | null | undefined} retryAfter @returns {Promise<void>} */
const pauseFor = (retryAfter) => new NativePromise((done) => nativeSetTimeout(done, delayOf(retryAfter ?? null)));

/** What stands in for an answer. A page that asked for markup would show it, so that gets none. @param {Outgoing} request @param {number} status @param {string} json */
function standInFor(request, status, json) {
  if (status >= 400) startRequest(request)(status);
  const wantsMarkup = /^(hx-request|accept:\s*text\/(html|vnd))/im.test(request.headers ?? '');
  return wantsMarkup && status < 400 ? { status: 204, body: '' } : { status, body: json };
}

/** The request behind a response or its body. @type {WeakMap<object, { work: Work, key: string, cause: Cause, exchange?: import('./answers.js').Exchange }>} */
const origins = new WeakMap();

/** The arguments of `fetch` as the gate reads them. @param {any} input @param {any} init @returns {Outgoing} */
export function describeFetch(input, init) {
  const request = input instanceof NativeRequest ? input : null;
  const option = (/** @type {'method' | 'mode' | 'headers'} */ name) => init?.[name] ?? request?.[name];
  const method = String(option('method') ?? 'GET').toUpperCase();
  let headers = '';
  try {
    headers = [...new NativeHeaders(option('headers'))].map((header) => header.join(': ')).join('\n');
  } catch {
    // `fetch` itself tells the page what is wrong with them.
  }
  const body = init?.body === undefined && request?.body && !request.bodyUsed ? () => request.clone().text() : textOf(init?.body);
  return { channel: option('mode') === 'no-cors' ? 'beacon' : 'data', method, url: absolute(request?.url ?? input), headers, body };
}

/** The last `fetch` that went through the gate. A page's own wrapper may pass it on by a way that we do not see. */
export const lastFetch = { method: '', body: /** @type {unknown} */ (null), isUnderWay: false };

/** Calls `fetch`, unless a guess has, and sends the guesses that follow. @param {Outgoing} request @param {(args: any[]) => Promise<Response>} call @param {any[]} args */
function fetchAhead(request, call, args) {
  const [input, init] = args;
  const [guessed, abort] = [takeGuessed('fetch', request), init?.signal ?? input?.signal];
  const answer = guessed?.then((response) => {
    abort?.throwIfAborted();
    return isUsable(response.status) ? response : pauseFor(response.headers?.get('retry-after')).then(() => call(args));
  }) ?? call(args);
  const option = (/** @type {string} */ name) => [name, init?.[name] ?? (input instanceof NativeRequest ? Reflect.get(input, name) : undefined)];
  readAhead('fetch', request, init?.body, (url, headers, body) => call([url, { ...Object.fromEntries(FETCH_OPTIONS.map(option)), headers, body }]));
  return answer;
}

wrap(window, 'fetch', (call, [input, init, ...rest]) => {
  const request = describeFetch(input, init);
  const outlivesPage = (init?.keepalive ?? input?.keepalive) && request.method !== 'GET';
  /** @param {unknown[]} [args] */
  const send = (args) => {
    const finish = request.channel === 'beacon' || outlivesPage ? null : startRequest(request);
    // If the page has given up on it while it waited, that is a loss of our making.
    const wasGivenUp = args && (init?.signal ?? input?.signal)?.aborted;
    Object.assign(lastFetch, { method: request.method, body: init?.body, isUnderWay: true });
    try {
      /** @param {Response} response */
      const answered = (response) => finish && origins.set(response, finish(response.status || 200, () => [...response.headers]));
      return follow(fetchAhead(request, call, args ?? [input, init, ...rest]), answered, (error) => finish?.(error?.name === 'AbortError' && !wasGivenUp ? null : 0));
    } finally {
      lastFetch.isUnderWay = false;
    }
  };
  /** @type {(response: unknown) => void} */
  let resolve;
  const late = new NativePromise((done) => (resolve = done));
  // The page may reuse its options while the request waits.
  const copy = init && Object.getPrototypeOf(init) === Object.prototype ? { ...init } : init;
  const standIn = (/** @type {number} */ wanted, /** @type {string} */ json) => {
    const { status, body } = standInFor(request, wanted, json);
    const response = new NativeResponse(body || null, { status, headers: body ? { 'content-type': 'application/json' } : {} });
    origins.set(response, { work: { kind: 'task', label: 'a stand-in answer', since: now(), acted: cause().acted }, key: '', cause: cause() });
    resolve(response);
  };
  return admit(request, { send: () => resolve(send([input, copy, ...rest])), standIn }) ? send() : late;
});

for (const name of ['json', 'text', 'arrayBuffer', 'blob', 'bytes', 'formData']) {
  wrap(Response.prototype, name, (call, _, response) => {
    const origin = origins.get(response);
    const next = origin?.cause ?? cause();
    const work = origin ? { ...origin.work } : open('request', 'a response body', next);
    pending.add(work);
    const wasUnread = !response.bodyUsed;
    /** @param {unknown} answer */
    const read = (answer) => (origin?.exchange && (name === 'json' || name === 'text') && noteAnswer(origin.exchange, answer), close(work, next));
    return follow(call(), read, (error) => {
      // The connection broke after the headers.
      if (origin && wasUnread && error?.name === 'TypeError') tally.failures.push({ label: work.label, key: origin.key, status: 0 });
      close(work, next);
    });
  });
}

/** @typedef {{ request: Outgoing, isSync: boolean, isSent?: boolean, isGuessed?: boolean, finish?: ReturnType<typeof startRequest> }} Exchange */
/** @type {WeakMap<XMLHttpRequest, Exchange>} */
const exchanges = new WeakMap();
/** @type {WeakMap<XMLHttpRequest, string>} */
const mimes = new WeakMap();
const ANSWER = ['readyState', 'status', 'responseText', 'response', 'getResponseHeader', 'getAllResponseHeaders', 'statusText', 'responseURL', 'responseXML'];

/** Makes a request that was never sent look answered. @param {XMLHttpRequest} xhr @param {{ status: number, body: string }} answer */
function showAnswer(xhr, { status, body }) {
  const type = body ? 'application/json' : null;
  const response = xhr.responseType === 'json' ? JSON.parse(body || 'null') : body;
  const getHeader = (/** @type {string} */ name) => (name.toLowerCase() === 'content-type' ? type : null);
  const values = [xhr.DONE, status, body, response, getHeader, () => (type ? `content-type: ${type}\r\n` : ''), '', '', null];
  answerAs(xhr, Object.fromEntries(ANSWER.map((name, at) => [name, values[at]])));
}

/** The requests that show another's answer. @type {WeakSet<XMLHttpRequest>} */
const borrowers = new WeakSet();

/** @param {XMLHttpRequest} xhr @param {any} other */
function answerAs(xhr, other) {
  const read = (/** @type {string} */ name) => (name.startsWith('get') ? other[name].bind(other) : other[name]);
  for (const name of ANSWER) defineProperty(xhr, name, { get: () => read(name), configurable: true });
  borrowers.add(xhr);
}

/** @param {XMLHttpRequest} xhr @param {'load' | 'abort'} end */
function announceEnd(xhr, end) {
  for (const type of ['readystatechange', end, 'loadend']) dispatch(xhr, new ProgressEvent(type));
}

// Listening from the start puts the tracker ahead of the page's own handlers.
wrapConstructor('XMLHttpRequest', (make) => {
  const xhr = make();
  let aborting = false;
  /** @param {number | null} status */
  const finish = (status) => {
    const exchange = exchanges.get(xhr);
    const headers = status ? xhr.getAllResponseHeaders() : '';
    const answered = exchange?.finish?.(status, () => headers.split('\r\n').map((/** @type {string} */ line) => line.split(': ', 2))).exchange;
    if (answered && /^(|text|json)$/.test(xhr.responseType)) noteAnswer(answered, xhr.response);
    delete exchange?.finish;
  };
  listen(xhr, 'readystatechange', () => xhr.readyState === xhr.DONE && xhr.status && finish(xhr.status));
  listen(xhr, 'abort', () => (aborting = true));
  listen(xhr, 'loadend', () => (finish(aborting ? null : 0), (aborting = false)));
  return xhr;
});
wrap(XMLHttpRequest.prototype, 'open', (call, [method, url, ...rest], xhr) => {
  exchanges.get(xhr)?.finish?.(null);
  if (borrowers.delete(xhr)) for (const name of ANSWER) delete xhr[name];
  const request = /** @type {const} */ ({ channel: 'data', method: String(method).toUpperCase(), url: absolute(url), headers: '' });
  exchanges.set(xhr, { request, isSync: rest.length > 0 && !rest[0] });
  return call();
});
wrap(XMLHttpRequest.prototype, 'setRequestHeader', (call, [name, value], xhr) => {
  const request = exchanges.get(xhr)?.request;
  if (request) request.headers += `${name}: ${value}\n`;
  return call();
});
wrap(XMLHttpRequest.prototype, 'abort', (call, _, xhr) => {
  const exchange = exchanges.get(xhr);
  if (exchange?.isGuessed) announceEnd(xhr, 'abort');
  if (!exchange?.finish && exchanges.get(xhr) === exchange) exchanges.delete(xhr);
  return call();
});
wrap(XMLHttpRequest.prototype, 'overrideMimeType', (call, [mime], xhr) => (mimes.set(xhr, mime), call()));
wrap(XMLHttpRequest.prototype, 'send', (call, [body], xhr) => {
  const exchange = exchanges.get(xhr);
  if (!exchange || xhr.readyState !== xhr.OPENED || exchange.isSent) return call();
  exchange.isSent = true;
  const request = { ...exchange.request, body: textOf(body) };
  const isCurrent = () => exchanges.get(xhr) === exchange;
const way = `xhr ${xhr.responseType} `;
  /** @param {XMLHttpRequest} guess */
  const handOver = async (guess) => {
    const isGood = isUsable(guess.status);
    if (!isGood) await pauseFor(guess.getResponseHeader?.('retry-after'));
    exchange.isGuessed = false;
    if (!isCurrent()) return;
    if (!isGood) return call();
    answerAs(xhr, guess);
    announceEnd(xhr, 'load');
  };
  const send = () => {
    exchange.finish = startRequest(request);
    exchange.isGuessed = Boolean(!exchange.isSync && takeGuessed(way, request)?.then(handOver));
    try {
      if (!exchange.isGuessed) call();
    } catch (error) {
      exchange.finish?.(0);
      throw error;
    }
    if (!exchange.isSync) readAhead(way, request, body, askLike(xhr, request.method, mimes.get(xhr)));
  };
    const standIn = (/** @type {number} */ status, /** @type {string} */ json) => {
    if (!isCurrent()) return;
    showAnswer(xhr, standInFor(request, status, json));
    announceEnd(xhr, 'load');
  };
  if (admit(request, exchange.isSync ? {} : { send: () => isCurrent() && send(), standIn })) send();
  else if (exchange.isSync) showAnswer(xhr, { status: 200, body: '{}' });
});

// Libraries take built-ins that nobody has wrapped from a hidden frame. What they send with those is this page's.
const wrapped = { fetch: window.fetch.bind(window), XMLHttpRequest };
wrapProperty(HTMLIFrameElement.prototype, 'contentWindow', 'get', (call, _, frame) => {
  const isTool = frame.contentDocument?.URL === 'about:blank' && !frame.src && !frame.srcdoc && !frame.checkVisibility();
  return isTool && !frame.contentDocument.body?.firstChild ? Object.assign(call(), wrapped) : call();
});
