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

/** Longer timers are idle warnings, refreshes and the like. The second limit is for one of the page's own that cannot be run early. */
const HORIZON = { hurried: 5000, real: 2000 };
const POLL_PAUSE = 200;
const STEPS_OF_A_ROUND = 6;
/** Servers that check a client's clock allow a few minutes. */
const MAX_SKEW = 90_000;

const { toString: sourceOf } = Function.prototype;
const nativeDateNow = Date.now;

/** @type {Map<number | string, Timer>} */
const timers = new Map();
/** The extra steps that each loop has had since the page last had news. @type {WeakMap<object, number>} */
let nudged = new WeakMap();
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
  // A pause between two rounds of requests is the server's due, even while they bring news.
  const earlier = from.trail.findLastIndex((taken) => taken.step === step);
  const spacesRequests = delay >= POLL_PAUSE && earlier >= 0 && from.trail.slice(earlier).some((taken) => /^[A-Z]+ http/.test(taken.step));
  return { repeating, next: { ...descend(from, step, loop), backingOff: from.backingOff || spacesRequests } };
}

/** @param {Timer} timer */
function begin(timer) {
  if (timer.repeating && timer.cause.loop) timer.cause.loop.round++;
  inTimer = timer.cause;
}

/**
 * Follows a way of calling back once, later.
 * @param {string} request @param {string} cancel @param {number} grace Repeats that do not yet make a loop.
 * @param {(args: any[]) => { delay: number, early: unknown[] }} read The delay, and what a callback that runs early gets.
 */
function followOnce(request, cancel, grace, read) {
  const globals = /** @type {any} */ (window);
  const nativeCancel = globals[cancel]?.bind(window);
  // Timeouts and intervals share their numbers; frames and idle callbacks have their own.
  const keyOf = (/** @type {unknown} */ id) => (cancel === 'clearTimeout' ? Number(id) : `${cancel} ${id}`);
  wrap(window, request, (call, [callback, ...rest]) => {
    if (typeof callback !== 'function') return call();
    const { delay } = read(rest);
    const { repeating, next } = schedule(callback, delay, grace);
    const run = (/** @type {unknown[]} */ ...args) => {
      timers.delete(keyOf(id));
      begin(timer);
      close(timer.work, next);
      apply(callback, window, args);
    };
    const fire = () => (nativeCancel(id), run(...read(rest).early));
    const id = call([run, ...rest]);
    const timer = { work: open('timer', `${request} ${delay}`, next), cause: next, delay, due: pageNow() + delay, repeating, fire };
    timers.set(keyOf(id), timer);
    return id;
  });
  wrap(window, cancel, (call, [id]) => (forget(keyOf(id)), call()));
}

/** @param {number | string} key */
function forget(key) {
  const timer = timers.get(key);
  if (timer) close(timer.work);
  timers.delete(key);
}

followOnce('setTimeout', 'clearTimeout', 1, ([wait, ...early]) => ({ delay: Math.max(0, Number(wait) || 0), early }));
followOnce('requestAnimationFrame', 'cancelAnimationFrame', 2, () => ({ delay: 0, early: [now()] }));
followOnce('requestIdleCallback', 'cancelIdleCallback', 2, () => {
  const start = now();
  return { delay: 0, early: [{ didTimeout: false, timeRemaining: () => Math.max(0, start + 50 - now()) }] };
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
  const work = open('timer', `setInterval ${delay}`, next);
  const timer = { work, cause: next, delay, due: pageNow() + delay, repeating: delay > HORIZON.real, fire };
  timers.set(id, timer);
  return id;
});

wrap(window, 'clearInterval', (call, [id]) => (forget(Number(id)), call()));

/** @param {Timer} timer */
const canHurry = ({ cause: { backingOff, loop }, repeating, due }) =>
  mayHurry && !backingOff && !(repeating && loop?.polls) && skew + due - pageNow() < MAX_SKEW;

/** What a timer amounts to now; null when it is too far off to matter. @param {Timer} timer */
function kindOf(timer) {
  const { loop } = timer.cause;
  const horizon = canHurry(timer) || (timer.cause.acted && !timer.repeating) ? HORIZON.hurried : HORIZON.real;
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

/** Runs the next timer now, unless it has to run in real time or is further off than `within`. Says whether it did. @param {number} within @param {boolean} onlyActed */
export function hurry(within, onlyActed = false) {
  let next;
  for (const timer of timers.values()) {
    if (onlyActed && !timer.cause.acted) continue;
    if (kindOf(timer) === 'timer' && (!next || timer.due < next.due)) next = timer;
  }
  if (!next || !canHurry(next) || next.due - pageNow() > within) return false;
  // A loop that checks on something gets its turn before the timer that would give up on it.
  if (!nudge(next.due - pageNow())) runEarly(next);
  return true;
}

/** Gives one loop an extra round: it may be what looks at the scroll position. Says whether there was one. @param {number} maxPeriod */
export function nudge(maxPeriod) {
  for (const timer of timers.values()) {
    const { loop } = timer.cause;
    if (!loop || !timer.repeating || timer.delay > maxPeriod || !canHurry(timer)) continue;
    // One round of a throttle is several steps: a pause, then a frame, then a task.
    const steps = nudged.get(loop) ?? 0;
    if (steps >= STEPS_OF_A_ROUND) continue;
    nudged.set(loop, timer.delay >= POLL_PAUSE ? STEPS_OF_A_ROUND : steps + 1);
    runEarly(timer);
    return true;
  }
  return false;
}

export function renewNudges() {
  nudged = new WeakMap();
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

export const isHurried = () => mayHurry;

/** @param {boolean} allowed */
export function allowHurry(allowed) {
  mayHurry = allowed;
  if (!allowed) skew = 0;
}
