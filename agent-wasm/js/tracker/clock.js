// The page's clock. It jumps forward when a timer is run early, or debouncers would only wait again. Every way of
// reading it moves together, and never backwards.
import { cause, getOwnPropertyDescriptor, now, wrap, wrapConstructor, wrapProperty } from './causes.js';

/** @typedef {import('./causes.js').Cause} Cause */

/** Servers that check a client's clock allow a few minutes. */
export const MAX_AHEAD = 90_000;

const nativeDateNow = Date.now;

let jumped = 0;
let releasedAt = Infinity;
let lastDate = 0;
let lastFrame = 0;

/** How far the clock is ahead. Once the page is given back, it runs at half speed until it is right again. */
export const ahead = () => jumped && Math.max(0, jumped - Math.max(0, now() - releasedAt) / 2);

export const pageNow = () => now() + ahead();

/** @param {number} ms */
export function advance(ms) {
  jumped += Math.max(0, ms);
}

/** @param {boolean} held Whether a run has the page. */
export function holdClock(held) {
  jumped = ahead();
  releasedAt = held ? Infinity : now();
}

/** The same as `ahead`, for the page. What it does next may depend on the answer. */
function shown() {
  if (jumped) cause().readClock = true;
  return ahead();
}

const date = () => (lastDate = Math.max(ahead() && lastDate, nativeDateNow() + Math.round(shown())));

/** The time that an animation frame is given. @param {number} real */
export const frameTime = (real) => (lastFrame = Math.max(lastFrame, real + shown()));

/** How much sooner than in real time the running code has come. @param {Cause} from */
export function leadOf(from) {
  const byClock = from.watchesClock && from.readClock ? ahead() - from.aheadAtStart : 0;
  return Math.min(ahead(), Math.max(from.lead, byClock));
}

wrap(Date, 'now', date);
wrapConstructor('Date', (make, args) => (args.length || !jumped ? make() : make([date()])));
wrap(Performance.prototype, 'now', (call) => call() + shown());

// Frameworks compare these with `performance.now()`. Vue ignores an event that seems older than its listener.
for (const [owner, name] of /** @type {const} */ ([[Event, 'timeStamp'], [AnimationTimeline, 'currentTime'], [Animation, 'startTime']])) {
  const shift = (/** @type {unknown} */ time, /** @type {number} */ by) => (typeof time === 'number' ? time + by : time);
  wrapProperty(owner.prototype, name, 'get', (call) => shift(call(), ahead()));
  if (getOwnPropertyDescriptor(owner.prototype, name)?.set) wrapProperty(owner.prototype, name, 'set', (call, [time]) => call([shift(time, -ahead())]));
}
