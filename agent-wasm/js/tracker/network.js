// Requests, streams and workers.
import {
  cause, close, descend, follow, isEndless, isGrowing, listen, newLoop, now, open, pending, repeats, tally, wrap,
  wrapConstructor,
} from './causes.js';
import { renewNudges } from './timers.js';

/** @typedef {import('./causes.js').Cause} Cause @typedef {import('./causes.js').Work} Work */

const NativeRequest = Request;
const NativeURL = URL;
const rejected = Promise.reject.bind(Promise);
/** Revealing content never needs these. */
const ALTERING = /^(DELETE|PUT|PATCH) /;

const BODY = 'a streamed body';
/** Less text than this is a counter or a clock. */
const ANSWER_CHARS = 20;

let readOnly = false;

/** @param {boolean} on */
export function setReadOnly(on) {
  readOnly = on;
}

/** Method and URL without the query, which may hold credentials and differs between rounds. @param {unknown} method @param {unknown} url */
function labelOf(method, url) {
  const parsed = NativeURL.parse(String(url), document.baseURI);
  return `${String(method).toUpperCase()} ${parsed?.host ? `${parsed.protocol}//${parsed.host}${parsed.pathname}` : parsed?.protocol}`;
}

/** @param {string} label */
const isForbidden = (label) => readOnly && cause().acted && ALTERING.test(label);

/** Opens the work of a request, and gives the function that ends it. @param {string} label @param {string} url @param {unknown} body */
function startRequest(label, url, body) {
  // Only a later try of the very same request mends a failure.
  const key = `${label} ${url} ${typeof body === 'string' ? body : ''}`;
  const mends = tally.failures.filter((failure) => failure.key === key);
  const from = cause();
  const again = repeats(from, label) > 1 || (from.loop !== null && from.loop.askedIn === from.loop.round - 1);
  const loop = from.loop ?? (again ? newLoop() : null);
  if (loop) {
    if (!loop.paced && again) loop.round++;
    Object.assign(loop, { askedIn: loop.round, polls: again });
  }
  const next = descend(from, label, loop);
  const kind = !loop?.polls ? 'request' : isGrowing(loop) ? 'growth' : loop.paced ? 'poll' : 'chain';
  const work = open(kind, label, next, loop?.polls ? loop.since : now());
  if (kind === 'request') tally.requests++;
  /** @param {number | null} status 0 when the network failed, null when the page called it off. */
  return (status) => {
    const failed = status === 0 || (status ?? 0) >= 400;
    if (failed && kind !== 'poll') tally.failures.push({ label, key, status: status ?? 0 });
    if (status && !failed) tally.failures = tally.failures.filter((failure) => !mends.includes(failure));
    if (kind === 'request') renewNudges();
    const answered = { ...next, backingOff: failed || status === 202 };
    close(work, answered);
    return { work, key, cause: answered };
  };
}

/** The request behind a response or its body. @type {WeakMap<object, { work: Work, key: string, cause: Cause }>} */
const origins = new WeakMap();

wrap(window, 'fetch', (call, [input, init]) => {
  const request = input instanceof NativeRequest ? input : null;
  const label = labelOf(init?.method ?? request?.method ?? 'GET', request?.url ?? input);
  if (isForbidden(label)) return rejected(new TypeError('Failed to fetch'));
  const isBeacon = (init?.mode ?? request?.mode) === 'no-cors' || ((init?.keepalive ?? request?.keepalive) && !label.startsWith('GET'));
  if (isBeacon) return call();
  const finish = startRequest(label, String(request?.url ?? input), init?.body);
  return follow(
    call(),
    (/** @type {Response} */ response) => origins.set(response, finish(response.status || 200)),
    (error) => finish(error?.name === 'AbortError' ? null : 0),
  );
});

for (const name of ['json', 'text', 'arrayBuffer', 'blob', 'bytes', 'formData']) {
  wrap(Response.prototype, name, (call, _, response) => {
    const origin = origins.get(response);
    const next = origin?.cause ?? cause();
    const work = origin ? { ...origin.work } : open('request', 'a response body', next);
    pending.add(work);
    const wasUnread = !response.bodyUsed;
    return follow(call(), () => close(work, next), (error) => {
      // The connection broke after the headers.
      if (origin && wasUnread && error?.name === 'TypeError') tally.failures.push({ label: work.label, key: origin.key, status: 0 });
      close(work, next);
    });
  });
}

/** @type {WeakMap<XMLHttpRequest, { label: string, url: string, finish?: (status: number | null) => unknown }>} */
const exchanges = new WeakMap();

// Listening from the start puts the tracker ahead of the page's own handlers.
wrapConstructor('XMLHttpRequest', (make) => {
  const xhr = make();
  let aborting = false;
  /** @param {number | null} status */
  const finish = (status) => {
    const exchange = exchanges.get(xhr);
    exchange?.finish?.(status);
    delete exchange?.finish;
  };
  listen(xhr, 'readystatechange', () => xhr.readyState === xhr.DONE && xhr.status && finish(xhr.status));
  listen(xhr, 'abort', () => (aborting = true));
  listen(xhr, 'loadend', () => (finish(aborting ? null : 0), (aborting = false)));
  return xhr;
});
wrap(XMLHttpRequest.prototype, 'open', (call, [method, url], xhr) => {
  exchanges.get(xhr)?.finish?.(null);
  exchanges.set(xhr, { label: labelOf(method, url), url: String(url) });
  return call();
});
wrap(XMLHttpRequest.prototype, 'send', (call, [body], xhr) => {
  const exchange = exchanges.get(xhr);
  if (!exchange || xhr.readyState !== xhr.OPENED || exchange.finish) return call();
  if (isForbidden(exchange.label)) return xhr.abort();
  exchange.finish = startRequest(exchange.label, exchange.url, body);
  try {
    return call();
  } catch (error) {
    exchange.finish?.(0);
    throw error;
  }
});

/**
 * Something that sends messages for as long as it likes. Its end is never waited for: only its first message, the
 * answer to what the page sent, and the next message while each adds to the page.
 */
class Stream {
  /** @param {string} label */
  constructor(label) {
    this.label = label;
    this.isOver = false;
    this.loop = newLoop();
    this.cause = { ...cause(), trail: [], loop: this.loop };
    this.opening = open('reply', label, this.cause);
    // Only the wait for its first messages is the action's.
    this.cause.acted = false;
    /** @type {{ work: Work, cause: Cause } | undefined} */
    this.question = undefined;
    /** @type {Work | undefined} */
    this.doubt = undefined;
  }

  asked() {
    const from = cause();
    if (from.loop?.round && !from.acted) return; // a heartbeat
    if (this.question) pending.delete(this.question.work);
    if (this.doubt) pending.delete(this.doubt);
    this.question = { work: open('reply', this.label, from), cause: from };
    if (from.acted) Object.assign(this.loop, newLoop());
    tally.requests++;
  }

  heard() {
    this.loop.round++;
    const { question } = this;
    const next = question ? descend(question.cause, this.label, question.cause.loop) : this.cause;
    close(question?.work, { ...next, stream: this });
    this.question = undefined;
    // A socket also carries news that nobody asked for, so the answer may be still to come.
    if (question?.cause.acted && this.label.startsWith('WEBSOCKET')) this.doubt = open('task', this.label, question.cause);
  }

  /** One that has just added to the page may well add more. @param {number} chars */
  grew(chars) {
    if (this.doubt && chars >= ANSWER_CHARS) pending.delete(this.doubt);
    // Unlike a socket, a body is meant to end, so a pause in it gets the grace of a request.
    const kind = this.label === BODY ? 'chain' : 'reply';
    if (!this.isOver && !isEndless(this.loop)) pending.add(Object.assign(this.opening, { kind, since: now() }));
  }

  ended() {
    this.isOver = true;
    close(this.opening);
    close(this.question?.work);
    close(this.doubt);
  }
}

/** @type {WeakMap<object, Stream>} */
const streams = new WeakMap();

for (const [name, send] of [['WebSocket', 'send'], ['EventSource', ''], ['Worker', 'postMessage']]) {
  wrap(/** @type {any} */ (window)[name]?.prototype, send, (call, _, source) => (streams.get(source)?.asked(), call()));
  wrapConstructor(name, (make, [url]) => {
    const source = make();
    const stream = new Stream(labelOf(name, url));
    streams.set(source, stream);
    listen(source, 'message', () => {
      // A worker that has answered is done; a socket's first message is often a mere greeting.
      if (name === 'Worker' && stream.question) pending.delete(stream.opening);
      stream.heard();
    });
    if (name === 'WebSocket') listen(source, 'open', () => (stream.opening.since = now()));
    for (const end of ['close', 'error']) listen(source, end, () => stream.ended());
    return source;
  });
}
wrap(EventSource.prototype, 'close', (call, _, source) => (streams.get(source)?.ended(), call()));
wrap(Worker.prototype, 'terminate', (call, _, source) => (streams.get(source)?.ended(), call()));

// A page that shows that it is loading may be waiting for its service worker to take over.
wrap(/** @type {any} */ (window).ServiceWorkerContainer?.prototype, 'register', (call, _, container) => {
  const work = open('poll', 'a service worker', cause());
  const done = () => close(work);
  listen(container, 'controllerchange', done);
  /** One that claims the page does so as it becomes active. @param {ServiceWorkerRegistration} registration */
  const awaitActivation = ({ installing, scope }) => {
    if (!installing || !location.href.startsWith(scope)) return done();
    listen(installing, 'statechange', () => ['activated', 'redundant'].includes(installing.state) && done());
  };
  return follow(call(), awaitActivation, done);
});

/** Named events of an EventSource are messages too. @param {EventTarget} source @param {string} type */
export function hearAlso(source, type) {
  const stream = streams.get(source);
  if (stream && !['message', 'open', 'error', 'close'].includes(type)) listen(source, type, () => stream.heard());
}

const bodyIterator = Object.getPrototypeOf(/** @type {any} */ (new ReadableStream()).values());
for (const [owner, name] of [[ReadableStreamDefaultReader.prototype, 'read'], [bodyIterator, 'next']]) {
  wrap(owner, name, (call, _, reader) => {
    const stream = streams.get(reader) ?? new Stream(BODY);
    streams.set(reader, stream);
    return follow(call(), (/** @type {{ done: boolean }} */ { done }) => (done ? stream.ended() : stream.heard()), () => stream.ended());
  });
}
wrapConstructor('WritableStream', (make, [sink, ...rest]) => {
  if (typeof sink?.write !== 'function') return make();
  const stream = new Stream(BODY);
  /** @param {string} name @param {() => void} noticed */
  const passOn = (name, noticed) => ({ value: (/** @type {unknown[]} */ ...args) => (noticed(), sink[name]?.(...args)) });
  const ended = () => stream.ended();
  const methods = { start: passOn('start', () => {}), write: passOn('write', () => stream.heard()), close: passOn('close', ended), abort: passOn('abort', ended) };
  return make([Object.create(sink, methods), ...rest]);
});
wrap(ReadableStreamDefaultReader.prototype, 'cancel', (call, _, reader) => (streams.get(reader)?.ended(), call()));
