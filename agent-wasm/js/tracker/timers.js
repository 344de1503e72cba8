// Timers and animation frames. When a page waits on nothing but the clock, the agent has the next timer run early.
import { apply, cause, close, descend, enter, isGrowing, listen, newLoop, now, open, pending, repeats, wrap } from './causes.js';
import { MAX_AHEAD, advance, ahead, frameTime, pageNow } from './clock.js';
import { noteTimer, noteJump } from './throttle.js';

/**
 * @typedef {import('./causes.js').Cause} Cause
 * @typedef {object} Timer
 * @property {import('./causes.js').Work} work
 * @property {Cause} cause
 * @property {number} delay
 * @property {number} due On the page's clock.
 * @property {number} since When its present wait began.
 * @property {number} realDue When it would run if no timer had ever been run early.
 * @property {boolean} repeating
 * @property {boolean} [isHeeded] It counts as work, however far off it is.
 * @property {() => void} fire
 */

/** Longer timers are idle warnings, refreshes and the like. The second limit is for one of the page's own that cannot be run early. */
const HORIZON = { hurried: 5000, real: 2000 };
const POLL_PAUSE = 200;
const STEPS_OF_A_ROUND = 6;
const IDLE_RUNS = 8;
/** How long a figure may take to count up, how long it may stand still meanwhile, and how far each early frame takes it. */
const COUNTING = { longest: 6000, pause: 1000, frame: 50 };

const { toString: sourceOf } = Function.prototype;
const globalEval = eval;

/** @type {Map<number | string, Timer>} */
const timers = new Map();
/** The extra steps that each loop has had since the page last had news. @type {WeakMap<object, number>} */
let nudged = new WeakMap();
/**
 * How often each callback has run since the last action or the page's last growth. This shows a loop that goes through
 * something which is not followed, such as an observer. @type {Map<string, { runs: number, loop?: import('./causes.js').Loop }>}
 */
const idleSteps = new Map();
let mayHurry = false;
let lastGrowth = -Infinity;
/** When the last timer that was run early would have run. */
let earlyUntil = 0;
let inTimer = /** @type {Cause | null} */ (null);

/** What a callback that is ours stands for. @type {WeakMap<Function, string>} */
const sources = new WeakMap();

/** A timer may be given code as text. @param {unknown} handler @returns {Function} */
function callable(handler) {
  if (typeof handler === 'function') return handler;
  const run = () => globalEval(/** @type {string} */ (handler));
  sources.set(run, String(handler));
  return run;
}

/** Bound functions and promise resolvers all read alike, so their delay tells them apart. @param {Function} callback @param {number} delay */
function stepOf(callback, delay) {
  const source = sources.get(callback) ?? apply(sourceOf, callback, []);
  return source.endsWith('[native code] }') ? source + delay : source;
}

/** @param {Function} callback @param {number} delay @param {number} grace Repeats that do not yet make a loop. */
function schedule(callback, delay, grace) {
  const from = cause();
  const step = stepOf(callback, delay);
  const idle = idleSteps.get(step);
  const isIdle = idle && idle.runs > IDLE_RUNS;
  const repeating = isIdle || repeats(from, step) > grace;
  const loop = repeating ? (from.loop ?? (isIdle ? (idle.loop ??= newLoop()) : newLoop())) : from.loop;
  if (loop && repeating) loop.paced = true;
  // A pause between two rounds of requests is the server's due, even while they bring news.
  const earlier = from.trail.findLastIndex((taken) => taken.step === step);
  const spacesRequests = delay >= POLL_PAUSE && earlier >= 0 && from.trail.slice(earlier).some((taken) => /^[A-Z]+ http/.test(taken.step));
  return { repeating, next: { ...descend(from, step, loop), backingOff: from.backingOff || spacesRequests } };
}

let clicked = /** @type {EventTarget[]} */ ([]);
listen(window, 'click', (event) => (clicked = event.composedPath()));
const isLockedOut = () => clicked.some((node) => node instanceof Element && node.isConnected && node.matches(':disabled, [aria-disabled="true"]'));

/** Whether a loop is on its way to an end: it writes a figure, or may be what frees the control whose press began it. @param {Cause} from */
function isCounting({ loop, acted }) {
  if (pageNow() - (loop?.began ?? pageNow()) >= COUNTING.longest) return false;
  return pageNow() - (loop?.counted ?? -Infinity) < COUNTING.pause || (acted && isLockedOut());
}

/** The times of a timer that is set now. @param {Cause} from @param {number} delay */
const timesOf = (from, delay) => ({ delay, due: pageNow() + delay, since: now(), realDue: now() + from.lead + delay });

/** Gives the cause under which a timer runs now. @param {Timer} timer @returns {Cause} */
function begin(timer) {
  const { cause: from, delay, since, realDue } = timer;
  const { loop } = from;
  if (loop && timer.repeating) {
    loop.round++;
    loop.began ??= pageNow();
  }
  const step = from.trail.at(-1)?.step;
  if (step && mayHurry && delay >= POLL_PAUSE) idleSteps.set(step, { ...idleSteps.get(step), runs: (idleSteps.get(step)?.runs ?? 0) + 1 });
  // The rounds of a loop are each a wait of their own, while the timers of a chain add up.
  const before = timer.repeating ? null : from.early;
  const by = (before?.by ?? 0) + Math.max(0, since + delay - now());
  const early = by >= 1 ? Object.assign(before ?? { since, showed: false }, { by }) : null;
  const watchesClock = from.watchesClock || timer.repeating || delay >= POLL_PAUSE;
  inTimer = { ...from, lead: Math.max(0, Math.floor(realDue - now())), early, watchesClock };
  noteTimer(inTimer, delay);
  return inTimer;
}

/**
 * Follows a way of calling back once, later.
 * @param {string} request @param {string} cancel @param {number} grace Repeats that do not yet make a loop.
 * @param {(args: any[], from: Cause) => number} delayOf
 * @param {(given: any[] | null, args: any[]) => unknown[]} argumentsOf What the callback gets. Chrome has given it nothing if it runs early.
 */
function followOnce(request, cancel, grace, delayOf, argumentsOf) {
  const globals = /** @type {any} */ (window);
  const nativeCancel = globals[cancel]?.bind(window);
  // Timeouts and intervals share their numbers; frames and idle callbacks have their own.
  const keyOf = (/** @type {unknown} */ id) => (cancel === 'clearTimeout' ? Number(id) : `${cancel} ${id}`);
  wrap(window, request, (call, [handler, ...rest]) => {
    if (typeof handler !== 'function' && !(handler && request === 'setTimeout')) return call();
    const callback = callable(handler);
    const delay = delayOf(rest, cause());
    const { repeating, next } = schedule(callback, delay, grace);
    const run = (/** @type {unknown[] | null} */ given) => {
      timers.delete(keyOf(id));
      close(timer.work, begin(timer));
      apply(callback, window, argumentsOf(given, rest));
    };
    const fire = () => (nativeCancel(id), run(null));
    const id = call([(/** @type {unknown[]} */ ...given) => run(given), ...rest]);
    const timer = { work: open('timer', `${request} ${delay}`, next), cause: next, ...timesOf(next, delay), repeating, fire };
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

/** Time passes between the early frames of a loop while it counts, and while it is so young that it may yet. @param {unknown} _ @param {Cause} from */
const frameDelay = (_, from) => (from.loop && (isCounting(from) || from.loop.round < STEPS_OF_A_ROUND) ? COUNTING.frame : 0);

followOnce('setTimeout', 'clearTimeout', 1, ([wait]) => Math.max(0, Number(wait) || 0), (_, [, ...args]) => args);
followOnce('requestAnimationFrame', 'cancelAnimationFrame', 2, frameDelay, (given) => [frameTime(given?.[0] ?? now())]);
followOnce('requestIdleCallback', 'cancelIdleCallback', 2, () => 0, (given) => {
  const start = now();
  return given ?? [{ didTimeout: false, timeRemaining: () => Math.max(0, start + 50 - now()) }];
});

const followedTimeout = window.setTimeout.bind(window);

/** A followed timer of our own, for a wait of the page's that ends in `callback`. @param {number} delay @param {Function} callback @param {() => void} done */
export function after(delay, callback, done) {
  sources.set(done, stepOf(callback, delay));
  followedTimeout(done, delay);
}

wrap(window, 'setInterval', (call, [handler, wait, ...rest]) => {
  if (!handler) return call();
  const callback = callable(handler);
  const delay = Math.max(0, Number(wait) || 0);
  const next = { ...cause(), trail: [], early: null, loop: { ...newLoop(), paced: true } };
  // Its first round is a timer like any other: RxJS debounces with intervals.
  const fire = () => {
    timer.repeating = true;
    enter(begin(timer));
    Object.assign(timer, timesOf(next, delay), { realDue: timer.realDue + delay });
    apply(callback, window, rest);
  };
  const id = call([fire, wait]);
  const work = open('timer', `setInterval ${delay}`, next);
  const timer = { work, cause: next, ...timesOf(next, delay), repeating: delay > HORIZON.real, fire };
  timers.set(id, timer);
  return id;
});

wrap(window, 'clearInterval', (call, [id]) => (forget(Number(id)), call()));

/** @param {Timer} timer */
const canHurry = ({ cause: { backingOff, loop }, repeating, due }) =>
  mayHurry && !backingOff && !(repeating && loop?.polls) && due - now() < MAX_AHEAD;

/** What a timer amounts to now; null when it is too far off to matter. @param {Timer} timer */
function kindOf(timer) {
  const { loop } = timer.cause;
  const horizon = canHurry(timer) || (timer.cause.acted && !timer.repeating) ? HORIZON.hurried : HORIZON.real;
  // Rows revealed one after another have ever longer timers, each soon after the one before.
  // The page's clock may be far ahead of one that has to run in real time.
  const isInReach = canHurry(timer) || timer.since + timer.delay - now() <= HORIZON.real;
  const isNext = !timer.repeating && isInReach && timer.due <= lastGrowth + HORIZON.real;
  if (!timer.isHeeded && timer.delay > horizon && !isNext) return null;
  if (!loop || (!timer.repeating && canHurry(timer) && !loop.polls)) return 'timer';
  const isFruitful = (isGrowing(loop) && timer.delay <= HORIZON.real) || (isCounting(timer.cause) && timer.delay < POLL_PAUSE);
  if (isFruitful) return canHurry(timer) ? 'timer' : 'growth';
  return loop.polls ? 'poll' : timer.repeating || loop.round > 0 ? 'loop' : 'timer';
}

/** The timers that run once, could be run early, and are too far off to matter. @param {number} within */
export const farTimers = (within) => [...timers.values()].filter((timer) => !timer.repeating && timer.delay <= within && canHurry(timer) && !kindOf(timer));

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
  advance(timer.due - pageNow());
  if (!timer.repeating) earlyUntil = Math.max(earlyUntil, timer.realDue);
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
    // A clock or a countdown looks at nothing, and would only run out sooner.
    if (loop.ticks && timer.delay >= POLL_PAUSE) continue;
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
  idleSteps.clear();
  nudged = new WeakMap();
}

export const hasLoops = () => [...timers.values()].some(({ repeating, delay }) => repeating && delay <= HORIZON.real);

/** @param {Cause} from */
export function noteGrowth(from) {
  idleSteps.clear();
  if (from === inTimer) lastGrowth = pageNow();
}

/** Lets time pass for a throttle that drops what comes too soon. @param {[number, boolean]} jump How far, and whether only this task may gain by it. */
export function skip([ms, forThisTask]) {
  if (!mayHurry || ahead() + ms > MAX_AHEAD / 2) return false;
  advance(ms);
  if (forThisTask) enter({ ...cause(), jumped: true, readClock: false });
  noteJump(ms, forThisTask);
  return true;
}

/** How much too soon a worker or a frame may be, if a timer that was run early has sent it a message. */
export const earlyFor = () => Math.max(0, earlyUntil - now());

export const isHurried = () => mayHurry;

/** @param {boolean} allowed */
export function allowHurry(allowed) {
  mayHurry = allowed;
}
