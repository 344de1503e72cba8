// Notices where time that was skipped stood between two calls to one endpoint: there the page meant it for the server.
import { now } from './causes.js';
import { leadOf } from './clock.js';

/**
 * @typedef {import('./causes.js').Cause} Cause
 * @typedef {object} Skip Time that the page did not have to wait.
 * @property {number} since When the wait began.
 * @property {number} until When it would have ended.
 * @property {boolean} [isJump] No timer stood for it.
 * @property {(label: string, lastCall: number, from: Cause) => boolean} spaces Whether it may space out such calls.
 */

/** A timer that changes nothing to see, and is this long, is a cool-down. Shorter ones end transitions, and longer ones give up. */
const COOL_DOWN = { least: 400, most: 2500 };
const SAME_TASK_MS = 10;
/** No longer lock-out is run early. A clock that is further ahead got there by many skips, which had nothing to do with it. */
const LONGEST_LOCK_OUT = 6000;
const MAX_ENDPOINTS = 1000;

/**
 * For each endpoint, when it was last called, and the gap that was found to be meant for it.
 * @type {Map<string, { made: number, left: number, gap: number, byClock: boolean }>}
 */
const calls = new Map();
/** @type {Skip[]} */
let skips = [];
let lastTimerOfAnAct = -Infinity;

/** @param {Skip} skip */
function add(skip) {
  skips = skips.filter(({ until }) => until > now());
  skips.push(skip);
}

/** A call leaves. @param {string} label @param {number} made When the page made it. */
export function noteCall(label, made) {
  if (calls.size >= MAX_ENDPOINTS) calls.delete(calls.keys().next().value ?? '');
  calls.set(label, { gap: 0, byClock: false, ...calls.get(label), made, left: now() });
}

/** A timer runs. @param {Cause} from The cause that it runs under. @param {number} delay */
export function noteTimer(from, delay) {
  if (from.acted) lastTimerOfAnAct = now();
  const { early } = from;
  if (!early || from.loop || delay < COOL_DOWN.least || delay > COOL_DOWN.most) return;
  /** @param {string} label @param {number} lastCall */
  const follows = (label, lastCall) => from.acted || Math.abs(lastCall - early.since) < SAME_TASK_MS || from.trail.some(({ step }) => step === label);
  add({ since: early.since, until: now() + early.by, spaces: (label, lastCall) => !early.showed && follows(label, lastCall) });
}

/** The page has changed. @param {Cause} from @param {boolean} enables It made a control usable again. */
export function noteChange(from, enables) {
  if (from.early) from.early.showed = true;
  const by = enables && (from.loop && !from.readClock ? from.early?.by : leadOf(from));
  if (by) add({ since: from.early?.since ?? from.chain?.since ?? now(), until: now() + Math.min(by, LONGEST_LOCK_OUT), spaces: () => true });
}

/** The clock was moved for a throttle that drops what comes too soon. It was one only if the page then looks at the clock. @param {number} ms @param {boolean} forOneTask */
export function noteJump(ms, forOneTask) {
  add({ since: now(), until: now() + ms, isJump: true, spaces: (_label, _lastCall, from) => from.readClock && (from.jumped || !forOneTask) });
}

/** How long a call has to wait, to come no sooner after the last one than the page meant. @param {string} label @param {Cause} from */
export function throttleOf(label, from) {
  const last = calls.get(label);
  if (!last) return 0;
  /** @type {Skip[]} */
  const own = from.early ? [{ since: from.early.since, until: now() + from.early.by, spaces: () => true }] : [];
  const wasCalledWithin = (/** @type {Skip} */ { since, until }) => until > now() && last.left > since - (until - since);
  const spacing = [...own, ...skips].filter((skip) => wasCalledWithin(skip) && skip.spaces(label, last.left, from));
  // The page counts from when it made a call, not from when we let it go, so its next would follow too soon.
  const stillCounts = (last.byClock && from.readClock) || lastTimerOfAnAct > last.made;
  const due = Math.max(stillCounts ? last.left + last.gap : 0, ...spacing.map(({ until }) => until));
  const longest = Math.max(0, ...spacing.map(({ since, until }) => until - since));
  last.gap = (stillCounts && last.gap) || (from.press && spacing.length ? Math.min(due - last.left, 2 * longest) : 0);
  last.byClock ||= spacing.some(({ isJump }) => isJump);
  return Math.max(0, due - now());
}
