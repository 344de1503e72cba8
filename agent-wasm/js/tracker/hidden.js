// Requests that are made out of the tracker's sight, where the host has no backstop for them either. Those that a
// press would cause are put to the gate by the little that can be seen of them.
import { cause, defineProperty, wrap, wrapConstructor } from './causes.js';
import { admit, textOf } from './gate.js';
import { describeFetch, lastFetch } from './requests.js';

let guardsShared = false;
let guardsAny = false;
let isConstructing = false;

/** The ports of shared workers. @type {WeakSet<MessagePort>} */
export const workerPorts = new WeakSet();

// What a worker does with a message is unknown.
for (const owner of [Worker, /** @type {any} */ (window).ServiceWorker, MessagePort]) {
  wrap(owner?.prototype, 'postMessage', (call, _, receiver) => {
    const isGated = (owner === Worker ? guardsAny : guardsShared) && cause().acted && (owner !== MessagePort || workerPorts.has(receiver));
    return !isGated || admit({ channel: 'hidden', method: 'SEND', url: location.href }, {}) ? call() : undefined;
  });
}

// A `Request` may be given to a `fetch` that was taken before we came. One that is refused leads nowhere.
wrapConstructor('Request', (make, [input, init]) => {
  const isRefused = guardsAny && cause().press && !lastFetch.isUnderWay && !admit(describeFetch(input, init), {});
  isConstructing = true;
  try {
    return isRefused ? make(['data:application/json,{}']) : make();
  } finally {
    isConstructing = false;
  }
});

// Such a `fetch` still reads its options, and asks their prototype for one that they lack. That shows the method and
// the body, but not the address.
const OPTION = 'integrity';
const trap = {
  configurable: true,
  /** @this {RequestInit} */
  get() {
    const method = typeof this.method === 'string' ? this.method.toUpperCase() : 'GET';
    const wasSeen = isConstructing || lastFetch.isUnderWay || (method === lastFetch.method && this.body === lastFetch.body);
    if (wasSeen || !/^(POST|PUT|PATCH|DELETE)$/.test(method) || !cause().press) return undefined;
    if (admit({ channel: 'hidden', method, url: '', body: textOf(this.body) }, {})) return undefined;
    cause().stoodIn = true;
    throw new TypeError('Failed to fetch');
  },
  /** @this {object} @param {unknown} value */
  set(value) {
    defineProperty(this, OPTION, { value, writable: true, enumerable: true, configurable: true });
  },
};

/** @param {[boolean, boolean]} guards For shared and service workers; for everything. */
export function guardHidden(guards) {
  [guardsShared, guardsAny] = guards;
  if (guardsAny) defineProperty(Object.prototype, OPTION, trap);
  else if (Object.getOwnPropertyDescriptor(Object.prototype, OPTION)?.get === trap.get) Reflect.deleteProperty(Object.prototype, OPTION);
}
