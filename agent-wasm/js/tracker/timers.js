// Timers and animation frames. When a page waits on nothing but the clock, the agent has the next timer run early.
import {
  apply, cause, close, descend, enter, isGrowing, newLoop, now, open, pending, repeats, wrap, wrapConstructor,
} from './causes.js';

/**
 * @typedef {import('./causes.js').Cause} Cause
 * @typedef {object} Timer
 * @property {import('./causes.js').Work} work
 * @property {Cause} cause
 * @property {number} delay
 * @property {number} due On the page's clock, which runs ahead by `skew`.
 * @property {boolean} repeating
 * @property {() => void} fire
 */

/** Longer timers are idle warnings, refreshes and the like. The second limit is for one that cannot be run early. */
const HORIZON = { hurried: 5000, real: 2000 };
/** Servers that check a client's clock allow a few minutes. */
const MAX_SKEW = 90_000;

const nativeClearTimeout = clearTimeout.bind(window);
const { toString: sourceOf } = Function.prototype;
const nativeDateNow = Date.now;

/** @type {Map<number, Timer>} */
const timers = new Map();
/** @type {Map<number, import('./causes.js').Work>} */
const frames = new Map();
/** Loops that have had their extra round since the page last had news. @type {WeakSet<object>} */
let nudged = new WeakSet();
let skew = 0;
let mayHurry = false;
let lastGrowth = -Infinity;
let inTimer = /** @type {Cause | null} */ (null);

const pageNow = () => now() + skew;

// Debouncers compare dates when their timer fires, and would only wait again if the date had not moved too.
wrap(Date, 'now', () => nativeDateNow() + Math.round(skew));
wrapConstructor('Date', (make, args) => (args.length || !skew ? make() : make([nativeDateNow() + Math.round(skew)])));

/** Bound functions and promise resolvers all read alike, so their delay tells them apart. @param {Function} callback @param {number} delay */
function stepOf(callback, delay) {
  const source = apply(sourceOf, callback, []);
  return source.endsWith('[native code] }') ? source + delay : source;
}

/** @param {Function} callback @param {number} delay @param {number} grace Repeats that do not yet make a loop. */
function schedule(callback, delay, grace) {
  const from = cause();
  const step = stepOf(callback, delay);
  const repeating = repeats(from, step) > grace;
  const loop = repeating ? (from.loop ?? newLoop()) : from.loop;
  if (loop && repeating) loop.paced = true;
  return { repeating, next: descend(from, step, loop) };
}

/** @param {Timer} timer */
function begin(timer) {
  if (timer.repeating && timer.cause.loop) timer.cause.loop.round++;
  inTimer = timer.cause;
}

wrap(window, 'setTimeout', (call, [callback, wait, ...rest]) => {
  if (typeof callback !== 'function') return call();
  const delay = Math.max(0, Number(wait) || 0);
  const { repeating, next } = schedule(callback, delay, 1);
  const fire = () => {
    nativeClearTimeout(id);
    timers.delete(id);
    begin(timer);
    close(timer.work, next);
    apply(callback, window, rest);
  };
  const id = call([fire, wait]);
  const timer = { work: open('timer', `${delay} ms`, next), cause: next, delay, due: pageNow() + delay, repeating, fire };
  timers.set(id, timer);
  return id;
});

wrap(window, 'setInterval', (call, [callback, wait, ...rest]) => {
  if (typeof callback !== 'function') return call();
  const delay = Math.max(0, Number(wait) || 0);
  const next = { ...cause(), trail: [], loop: { ...newLoop(), paced: true } };
  // Its first round is a timer like any other: RxJS debounces with intervals.
  const fire = () => {
    Object.assign(timer, { repeating: true, due: pageNow() + delay });
    begin(timer);
    enter(next);
    apply(callback, window, rest);
  };
  const id = call([fire, wait]);
  const work = open('timer', `${delay} ms`, next);
  const timer = { work, cause: next, delay, due: pageNow() + delay, repeating: delay > HORIZON.real, fire };
  timers.set(id, timer);
  return id;
});

for (const name of ['clearTimeout', 'clearInterval']) {
  wrap(window, name, (call, [id]) => {
    const timer = timers.get(Number(id));
    if (timer) close(timer.work);
    timers.delete(Number(id));
    return call();
  });
}

for (const [request, cancel, sign] of /** @type {const} */ ([
  ['requestAnimationFrame', 'cancelAnimationFrame', 1],
  ['requestIdleCallback', 'cancelIdleCallback', -1],
])) {
  wrap(window, request, (call, [callback, ...rest]) => {
    if (typeof callback !== 'function') return call();
    const { repeating, next } = schedule(callback, 0, 2);
    const { loop } = next;
    const kind = !loop ? 'task' : isGrowing(loop) ? 'growth' : repeating || loop.round > 2 ? 'loop' : 'task';
    const work = open(kind, request, next, loop && kind !== 'task' ? loop.since : now());
    const run = (/** @type {unknown} */ argument) => {
      frames.delete(sign * id);
      if (loop && repeating) loop.round++;
      close(work, next);
      callback(argument);
    };
    const id = call([run, ...rest]);
    frames.set(sign * id, work);
    return id;
  });
  wrap(window, cancel, (call, [id]) => {
    close(frames.get(sign * id));
    frames.delete(sign * id);
    return call();
  });
}

/** @param {Timer} timer */
const canHurry = ({ cause: { backingOff, loop }, repeating, due }) =>
  mayHurry && !backingOff && !(repeating && loop?.polls) && skew + due - pageNow() < MAX_SKEW;

/** What a timer amounts to now; null when it is too far off to matter. @param {Timer} timer */
function kindOf(timer) {
  const { loop } = timer.cause;
  const horizon = canHurry(timer) ? HORIZON.hurried : HORIZON.real;
  // Rows revealed one after another have ever longer timers, each soon after the one before.
  if (timer.delay > horizon && (timer.repeating || timer.due > lastGrowth + HORIZON.real)) return null;
  if (!loop || (!timer.repeating && canHurry(timer) && !loop.polls)) return 'timer';
  if (isGrowing(loop) && timer.delay <= HORIZON.real) return canHurry(timer) ? 'timer' : 'growth';
  return loop.polls ? 'poll' : timer.repeating || loop.round > 0 ? 'loop' : 'timer';
}

/** Brings the timers' entries in `pending` up to date. */
export function reviewTimers() {
  for (const timer of timers.values()) {
    const kind = kindOf(timer);
    if (!kind) {
      pending.delete(timer.work);
      continue;
    }
    const since = kind === 'timer' ? now() : (timer.cause.loop?.since ?? now());
    pending.add(Object.assign(timer.work, { kind, since }));
  }
}

/** @param {Timer} timer */
function runEarly(timer) {
  skew += Math.max(0, timer.due - pageNow());
  try {
    timer.fire();
  } catch (error) {
    reportError(error);
  }
}

/** Runs the next timer now, unless it has to run in real time. Says whether it did. */
export function hurry() {
  let next;
  for (const timer of timers.values()) {
    if (kindOf(timer) === 'timer' && (!next || timer.due < next.due)) next = timer;
  }
  if (!next || !canHurry(next)) return false;
  // A loop that checks on something gets its turn before the timer that would give up on it.
  if (!nudge(next.due - pageNow())) runEarly(next);
  return true;
}

/** Gives one loop an extra round: it may be what looks at the scroll position. Says whether there was one. @param {number} maxPeriod */
export function nudge(maxPeriod) {
  for (const timer of timers.values()) {
    const { loop } = timer.cause;
    if (!loop || !timer.repeating || nudged.has(loop) || timer.delay > maxPeriod || !canHurry(timer)) continue;
    nudged.add(loop);
    runEarly(timer);
    return true;
  }
  return false;
}

export function renewNudges() {
  nudged = new WeakSet();
}

export const hasLoops = () => [...timers.values()].some(({ repeating, delay }) => repeating && delay <= HORIZON.real);

/** @param {Cause} from */
export function noteGrowth(from) {
  if (from === inTimer) lastGrowth = pageNow();
}

/** Lets time pass for a throttle that drops what comes too soon. @param {number} ms */
export function skip(ms) {
  if (mayHurry && skew + ms < MAX_SKEW / 2) skew += ms;
}

/** @param {boolean} allowed */
export function allowHurry(allowed) {
  mayHurry = allowed;
  if (!allowed) skew = 0;
}
