// The tracker runs in the page's own world, where alone the page's requests and timers can be seen. This part keeps
// the books: what work is pending, and what caused it. The agent decides how long each kind is worth waiting for.

/**
 * @typedef {'request' | 'background' | 'resource' | 'reply' | 'task' | 'timer' | 'growth' | 'chain' | 'poll' | 'loop'} WorkKind
 * @typedef {{ kind: WorkKind, label: string, since: number, acted: boolean }} Work
 *
 * @typedef {object} Loop Work that starts itself again: an interval, an animation, a poll, a stream.
 * @property {number} since
 * @property {number} round
 * @property {number} grewIn The last round that added to the page.
 * @property {number} askedIn The last round that made a request.
 * @property {boolean} polls
 * @property {boolean} paced A timer stands between its rounds.
 * @property {number} [began] When its first round was, on the page's clock.
 * @property {number} [counted] When it last wrote a figure, on the page's clock.
 * @property {boolean} [ticks] It has changed a text without adding to the page, as a clock or a countdown does.
 *
 * @typedef {object} Cause
 * @property {boolean} acted It descends from the agent's click or scroll.
 * @property {{ step: string, size: number }[]} trail The latest callbacks and requests that led here, each with how
 *   large the page had been by then. One that recurs with the page no larger shows a loop.
 * @property {{ since: number, round: number } | null} chain When the trail began, and how many steps it has had.
 * @property {Loop | null} loop
 * @property {{ grew: (chars: number) => void }} [stream] The stream whose message it follows.
 * @property {boolean} backingOff It follows an answer that asked for patience, so its timers run in real time.
 * @property {object | null} press The agent's act that it is blamed on, which the gate needs.
 * @property {boolean} loose That is a guess: it came through something that is not followed, such as an observer.
 * @property {boolean} stoodIn It follows the stand-in answer to a request that was refused.
 * @property {number} lead How many milliseconds sooner than in real time its timers have brought it.
 * @property {{ since: number, by: number, showed: boolean } | null} early The wait that was cut short just before it,
 *   and whether that has changed the page.
 * @property {boolean} watchesClock It is a timer of the kind that checks whether something has expired.
 * @property {boolean} readClock
 * @property {boolean} jumped It comes of an event that was repeated once the clock had been moved on.
 * @property {number} aheadAtStart How far the clock was ahead when the act began.
 */

// Taken before the page can replace them.
export const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
export const now = performance.now.bind(performance);
const { addEventListener: nativeListen, dispatchEvent: nativeDispatch } = EventTarget.prototype;
const { then: nativeThen } = Promise.prototype;
const NativeCustomEvent = CustomEvent;
const NativeProxy = Proxy;
export const nativeSetTimeout = setTimeout.bind(window);
// Unlike the window, this target keeps its listeners through `document.open()`.
export const bridge = performance;

const TRAIL_LENGTH = 24;
/** A loop that still adds to the page after this many rounds, or this long, is a live feed. */
const ENDLESS = { rounds: 300, ms: 10_000 };

/** @type {Set<Work>} */
export const pending = new Set();

/** What the agent's last action led to. */
export const tally = { requests: 0, threw: /** @type {string | null} */ (null), failures: /** @type {{ label: string, key: string, status: number }[]} */ ([]) };

/** In a frame whose agent does not run, the press of whatever another document may have asked for. */
export const ELSEWHERE = {};

/** The page's own doing, unless `given` says otherwise. @param {Partial<Cause>} [given] @returns {Cause} */
export const rootCause = (given) => ({
  acted: false, trail: [], chain: null, loop: null, backingOff: false, press: null, loose: false, stoodIn: false,
  lead: 0, early: null, watchesClock: false, readClock: false, jumped: false, aheadAtStart: 0, ...given,
});

// Work from a source that is not followed is blamed on the latest action, which errs towards waiting and refusing.
let fallback = rootCause();
let current = fallback;
let leaving = false;
let closedWork = false;

const taskEnd = new MessageChannel();
const postTaskEnd = taskEnd.port2.postMessage.bind(taskEnd.port2, null);
taskEnd.port1.onmessage = () => {
  current = fallback;
  leaving = false;
  if (closedWork) signal(bridge, 'wake');
  closedWork = false;
};

/** The press that asked for each script. @type {WeakMap<Element, object | null>} */
const scriptPresses = new WeakMap();

/** A script that starts up is waited for as part of the page's loading, whenever it arrives and whatever asked for it. */
export function cause() {
  const script = current === fallback && document.currentScript;
  return script ? rootCause({ press: scriptPresses.get(script) ?? null, loose: true }) : current;
}

/** @param {Element} script */
export const noteScript = (script) => scriptPresses.set(script, cause().press);

/** Holds for the rest of this task, so that it covers the promise reactions, which cannot be wrapped. @param {Cause} next */
export function enter(next) {
  current = next;
  if (!leaving) postTaskEnd();
  leaving = true;
}

export const isInFollowedTask = () => leaving;

/** @param {boolean} loose Whether what happens now need not come of the latest action. */
export const enterFallback = (loose) => enter(loose ? { ...fallback, loose } : fallback);

/** @param {Partial<Cause>} given */
export function setFallback(given) {
  current = fallback = rootCause(given);
}

export const latestPress = () => fallback.press;

const size = { now: 0, most: 0 };

/** @param {number} chars How much text the page has just gained, or lost. */
export function resize(chars) {
  size.now += chars;
  size.most = Math.max(size.most, size.now);
}

/** @param {Cause} from @param {string} step @param {Loop | null} loop @returns {Cause} */
export const descend = (from, step, loop) => ({
  ...from,
  loop,
  trail: [...from.trail.slice(-TRAIL_LENGTH), { step, size: size.most }],
  chain: { since: from.chain?.since ?? now(), round: (from.chain?.round ?? 0) + 1 },
});

/** How often `step` has led here without the page growing. A feed that fills itself is no loop. @param {Cause} from @param {string} step */
export function repeats(from, step) {
  const isFeed = from.chain && !isEndless(from.chain);
  return from.trail.filter((earlier) => earlier.step === step && !(isFeed && earlier.size < size.most)).length;
}

/** @returns {Loop} */
export const newLoop = () => ({ since: now(), round: 0, grewIn: -Infinity, askedIn: -Infinity, polls: false, paced: false });

/** @param {{ since: number, round: number }} loop */
export const isEndless = (loop) => loop.round > ENDLESS.rounds || now() - loop.since > ENDLESS.ms;

/** @param {Loop} loop */
export const isGrowing = (loop) => loop.grewIn >= loop.round - 1 && !isEndless(loop);

/** @param {WorkKind} kind @param {string} label @param {Cause} from @returns {Work} */
export function open(kind, label, from, since = now()) {
  const work = { kind, label, since, acted: from.acted };
  pending.add(work);
  return work;
}

/** Ends `work`, and goes on under `next`. @param {Work | undefined} work @param {Cause} [next] */
export function close(work, next = current) {
  if (work && pending.delete(work)) closedWork = true;
  enter(next);
}

/**
 * @template T
 * @param {Promise<T>} promise
 * @param {(value: T) => void} fulfilled
 * @param {(error: any) => void} rejected
 * @returns {Promise<T>} One that settles alike, so that the page still hears of a rejection that it leaves unhandled.
 */
export const follow = (promise, fulfilled, rejected) =>
  apply(nativeThen, promise, [
    (/** @type {T} */ value) => (fulfilled(value), value),
    (/** @type {unknown} */ error) => {
      rejected(error);
      throw error;
    },
  ]);

/**
 * Puts `around` in place of a built-in method. A proxy keeps its name, length and native look, which libraries test.
 * @param {any} owner @param {string} name @param {(call: (args?: any[]) => any, args: any[], self: any) => any} around
 */
export function wrap(owner, name, around) {
  if (typeof owner?.[name] !== 'function') return;
  owner[name] = new NativeProxy(owner[name], {
    apply: (native, self, args) => around((changed = args) => apply(native, self, changed), args, self),
  });
}

/** The same for one half of an accessor. @param {object} owner @param {string} name @param {'get' | 'set'} half @param {Parameters<typeof wrap>[2]} around */
export function wrapProperty(owner, name, half, around) {
  const property = getOwnPropertyDescriptor(owner, name) ?? {};
  wrap(property, half, around);
  if (half in property) defineProperty(owner, name, property);
}

/** The same for a global constructor. @param {string} name @param {(make: (args?: any[]) => any, args: any[]) => any} around */
export function wrapConstructor(name, around) {
  const globals = /** @type {any} */ (window);
  const native = globals[name];
  if (!native) return;
  globals[name] = native.prototype.constructor = new NativeProxy(native, {
    construct: (_, args, subclass) => around((changed = args) => construct(native, changed, subclass), args),
  });
}

/** @param {EventTarget} target @param {string} type @param {(event: any) => void} listener */
export const listen = (target, type, listener, passive = true) => apply(nativeListen, target, [type, listener, { capture: true, passive }]);

/** @param {EventTarget} target @param {Event} event */
export const dispatch = (target, event) => apply(nativeDispatch, target, [event]);

/** Tells the agent's world. Chrome copies `detail` across. @param {EventTarget} target @param {string} name @param {unknown} [detail] */
export const signal = (target, name, detail) => dispatch(target, new NativeCustomEvent(`domloader:${name}`, { detail }));
