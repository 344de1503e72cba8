// Sockets, event streams, workers and streamed bodies.
import { ELSEWHERE, cause, close, descend, enter, follow, isEndless, latestPress, listen, newLoop, now, open, pending, tally, wrap, wrapConstructor } from './causes.js';
import { absolute, admit, copyOf, labelOf, textOf } from './gate.js';
import { workerPorts } from './hidden.js';

/** @typedef {import('./causes.js').Cause} Cause @typedef {import('./causes.js').Work} Work */

const BODY = 'a streamed body';
/** Less text than this is a counter or a clock. */
const ANSWER_CHARS = 20;
/** After this many answers that were each followed by a silence this long, a stream is known to answer in one message. */
const WHOLE = { answers: 2, silence: 500 };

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
    Object.assign(this.cause, { acted: false, loose: true, early: null, watchesClock: false });
    /** @type {{ work: Work, cause: Cause } | undefined} */
    this.question = undefined;
    /** @type {Work | undefined} */
    this.doubt = undefined;
    /** The message that has added to the page since a press last asked, and when; none while that is still to come. @type {{ round: number, at: number } | undefined} */
    this.answer = undefined;
    this.isAskedByPress = false;
    this.wholeAnswers = 0;
  }

  asked() {
    const from = cause();
    if (from.loop?.round && !from.acted) return; // a heartbeat
    if (this.question) pending.delete(this.question.work);
    if (this.doubt) pending.delete(this.doubt);
    this.question = { work: open('reply', this.label, from), cause: from };
    if (from.acted) {
      if (this.answer && now() - this.answer.at > WHOLE.silence) this.wholeAnswers++;
      [this.answer, this.isAskedByPress] = [undefined, true];
      Object.assign(this.loop, newLoop());
    }
    tally.requests++;
  }

  heard() {
    this.loop.round++;
    const { question } = this;
    const next = question ? descend(question.cause, this.label, question.cause.loop) : this.cause;
    close(question?.work, { ...next, stream: this, early: null });
    this.question = undefined;
    // A socket also carries news that nobody asked for, so the answer may be still to come.
    if (question?.cause.acted && this.label.startsWith('WEBSOCKET')) this.doubt = open('task', this.label, question.cause);
  }

  /** One that has just added to the page may well add more. @param {number} chars */
  grew(chars) {
    if (this.doubt && chars >= ANSWER_CHARS) pending.delete(this.doubt);
    if (this.isAskedByPress) this.answer ??= { round: this.loop.round, at: now() };
    if (this.answer && this.answer.round !== this.loop.round) this.wholeAnswers = -Infinity;
    if (this.answer && this.wholeAnswers >= WHOLE.answers) return;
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

/** For each socket, what comes after a press's message that is waiting. @type {WeakMap<WebSocket, (() => void)[]>} */
const queues = new WeakMap();

/** Runs `action` once the messages before it have left or been refused. @param {WebSocket} socket @param {(done: () => void) => void} action */
function inOrder(socket, action) {
  const queue = queues.get(socket) ?? [];
  queues.set(socket, queue);
  const from = cause();
  const done = () => (queue.shift(), queue[0]?.());
  if (queue.push(() => (enter(from), action(done))) === 1) action(done);
}

wrap(WebSocket.prototype, 'send', (call, [given], socket) => {
  if (socket.readyState !== WebSocket.OPEN) return call();
  const message = cause().acted || queues.get(socket)?.length ? copyOf(given) : given;
  inOrder(socket, (done) => {
    // A heartbeat may wait for long, and nothing depends on its place.
    const next = cause().acted ? done : () => {};
    const send = () => socket.readyState === WebSocket.OPEN && (streams.get(socket)?.asked(), call([message]));
    const goes = admit({ channel: 'socket', method: 'SEND', url: socket.url, body: textOf(message) }, { send: () => (send(), next()), standIn: next });
    if (goes) send();
    if (goes || next !== done) done();
  });
});
wrap(WebSocket.prototype, 'close', (call, _, socket) => (queues.get(socket)?.length ? inOrder(socket, (done) => (call(), done())) : call()));
for (const { prototype } of [Worker, MessagePort]) wrap(prototype, 'postMessage', (call, _, source) => (streams.get(source)?.asked(), call()));

for (const name of ['WebSocket', 'EventSource', 'Worker', 'SharedWorker']) {
  wrapConstructor(name, (make, [url]) => {
    const made = make();
    const source = name === 'SharedWorker' ? (workerPorts.add(made.port), made.port) : made;
    const stream = new Stream(labelOf({ method: name.toUpperCase(), url: absolute(url) }));
    streams.set(source, stream);
    listen(source, 'message', () => {
      // A worker that has answered is done; a socket's first message is often a mere greeting.
      if (name.endsWith('Worker') && stream.question) pending.delete(stream.opening);
      stream.heard();
    });
    // Another document's order may have been waiting for it to open.
    const pressOf = () => stream.cause.press ?? (latestPress() === ELSEWHERE ? ELSEWHERE : null);
    if (name === 'WebSocket') listen(source, 'open', () => ((stream.opening.since = now()), enter({ ...stream.cause, loop: null, press: pressOf() })));
    for (const end of ['close', 'error']) listen(made, end, () => stream.ended());
    return made;
  });
}
wrap(EventSource.prototype, 'close', (call, _, source) => (streams.get(source)?.ended(), call()));
wrap(Worker.prototype, 'terminate', (call, _, source) => (streams.get(source)?.ended(), call()));

const { ServiceWorker, ServiceWorkerContainer } = /** @type {any} */ (window);

// A page that shows that it is loading, or has a timeout running, may be waiting for its service worker to take over.
wrap(ServiceWorkerContainer?.prototype, 'register', (call, _, container) => {
  const from = cause();
  const works = [open('poll', 'a service worker', from), open('resource', 'a service worker', from)];
  const done = () => works.forEach((work) => close(work, from));
  listen(container, 'controllerchange', done);
  /** One that claims the page does so as it becomes active. @param {ServiceWorkerRegistration} registration */
  const awaitActivation = ({ installing, scope }) => {
    if (!installing || !location.href.startsWith(scope)) return done();
    listen(installing, 'statechange', () => ['activated', 'redundant'].includes(installing.state) && done());
  };
  return follow(call(), awaitActivation, done);
});

// It may or may not answer.
wrap(ServiceWorker?.prototype, 'postMessage', (call) => {
  const from = cause();
  const work = open('resource', 'a message from a service worker', from);
  navigator.serviceWorker.addEventListener('message', () => close(work, from), { once: true, capture: true });
  return call();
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
