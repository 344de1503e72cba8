// The short hops by which frameworks and storage pass work along.
import { cause, close, descend, enterFallback, follow, listen, open, repeats, wrap, wrapConstructor } from './causes.js';
import { after, isHurried } from './timers.js';

/** A channel that keeps posting to itself is a scheduler with endless work. */
const MAX_HOPS = 20;

/** @type {WeakMap<MessagePort, { work: import('./causes.js').Work, next: import('./causes.js').Cause }[]>} */
const letters = new WeakMap();

// React schedules its rendering through a channel. One port may be given to a worker, whose answer then ends the wait.
wrapConstructor('MessageChannel', (make) => {
  const channel = make();
  /** @type {NonNullable<ReturnType<typeof letters.get>>} */
  const queue = [];
  for (const port of [channel.port1, channel.port2]) {
    letters.set(port, queue);
    listen(port, 'message', () => {
      const letter = queue.shift();
      if (letter) close(letter.work, letter.next);
    });
  }
  return channel;
});
wrap(MessagePort.prototype, 'postMessage', (call, _, port) => {
  const from = cause();
  const kind = repeats(from, 'message') < MAX_HOPS ? 'task' : 'loop';
  letters.get(port)?.push({ work: open(kind, 'a message', from), next: descend(from, 'message', from.loop) });
  return call();
});

const globals = /** @type {any} */ (window);
for (const [owner, names, kind = 'task'] of [
  [globals.Scheduler?.prototype, ['yield']],
  [globals.CacheStorage?.prototype, ['open', 'match']],
  [globals.Cache?.prototype, ['match']],
  [globals.SubtleCrypto?.prototype, ['decrypt', 'digest', 'importKey', 'deriveKey', 'sign']],
  [WebAssembly, ['instantiate', 'instantiateStreaming', 'compile', 'compileStreaming']],
  [FontFace.prototype, ['load'], 'background'],
  [Object.getPrototypeOf(document.fonts), ['load'], 'background'],
  [HTMLImageElement.prototype, ['decode'], 'background'],
  [Blob.prototype, ['text', 'arrayBuffer']],
]) {
  for (const name of names) {
    wrap(owner, name, (call) => {
      const from = cause();
      const work = open(repeats(from, name) < MAX_HOPS ? kind : 'loop', name, from);
      const done = () => close(work, descend(from, name, from.loop));
      return follow(call(), done, done);
    });
  }
}

// Its delay is a timer like any other.
wrap(globals.Scheduler?.prototype, 'postTask', (call, [callback, options]) => {
  if (typeof callback !== 'function') return call();
  const post = () => {
    const from = cause();
    const work = open(repeats(from, 'postTask') < MAX_HOPS ? 'task' : 'loop', 'postTask', from);
    const run = () => (close(work, descend(from, 'postTask', from.loop)), callback());
    return follow(call([run, { ...options, delay: 0 }]), () => {}, () => close(work));
  };
  return options?.delay > 0 ? new Promise((done) => after(options.delay, callback, () => done(post()))) : post();
});

for (const [owner, name, ends] of /** @type {const} */ ([
  [IDBFactory.prototype, 'open', ['success', 'error']],
  [IDBDatabase.prototype, 'transaction', ['complete', 'abort']],
])) {
  wrap(owner, name, (call) => {
    const request = call();
    const from = cause();
    const work = open('task', 'IndexedDB', from);
    for (const end of ends) listen(request, end, () => close(work, from));
    return request;
  });
}

wrap(Document.prototype, 'startViewTransition', (call) => {
  const transition = call();
  const from = cause();
  const work = open('task', 'a view transition', from);
  const done = () => close(work, from);
  follow(transition.finished, done, done).catch(() => {});
  follow(transition.ready, () => isHurried() && transition.skipTransition(), () => {}).catch(() => {});
  return transition;
});

// These can come straight after a loop's round, and must not be taken for part of it.
for (const type of ['pointerdown', 'click', 'toggle']) listen(window, type, (event) => event.isTrusted && enterFallback(false));
for (const type of ['scroll', 'message']) listen(window, type, (event) => event.isTrusted && enterFallback(true));
