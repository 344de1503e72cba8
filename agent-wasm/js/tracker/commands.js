// What the agent may ask of the tracker. An event carries the question, and another the answer, in the same call.
import {
  ELSEWHERE, bridge, cause, enter, isEndless, latestPress, listen, now, pending, resize, rootCause, setFallback, signal, tally, wrap,
} from './causes.js';
import { dropGuesses, sendAfter, takeOwnRequests } from './ahead.js';
import { answerTo, beginAct, reportExchanges } from './answers.js';
import { ahead, holdClock, leadOf, pageNow } from './clock.js';
import './exits.js';
import { gateOnly } from './gate.js';
import { guardHidden } from './hidden.js';
import { handOver, interest } from './interest.js';
import { isLate, isStray } from './late.js';
import { reviewLoads } from './loads.js';
import './tasks.js';
import { noteChange } from './throttle.js';
import { allowHurry, earlyFor, farTimers, hasLoops, hurry, noteGrowth, nudge, renewNudges, reviewTimers, skip } from './timers.js';

let inCharge = false;
let hasPointer = false;

/** What a frame does once it has loaded, unless its own agent is running, may be another document's doing. */
const standBy = () => window !== top && setFallback({ press: ELSEWHERE });
listen(window, 'load', (event) => event.target === document && !inCharge && standBy());
// So may what it does once it has had a message, which can be before that.
listen(window, 'message', () => !inCharge && latestPress() !== ELSEWHERE && standBy());

// What a person does in their own tab is theirs. Once they have it back, so is everything else.
for (const type of ['pointerdown', 'pointerup', 'click', 'keydown', 'keyup', 'beforeinput']) {
  listen(window, type, (event) => {
    if (!event.isTrusted || (inCharge && hasPointer) || latestPress() === ELSEWHERE) return;
    enter(rootCause({ aheadAtStart: Infinity }));
    if (!inCharge) gateOnly(() => false);
  });
}

wrap(window, 'open', (call) => (inCharge ? null : call()));
wrap(window, 'confirm', (call) => (inCharge ? false : call()));
wrap(window, 'print', (call) => (inCharge ? undefined : call()));

/** @param {unknown} error */
const noteError = (error) => cause().acted && (tally.threw ??= String(error).slice(0, 120).toWellFormed());
listen(window, 'error', (event) => event.error instanceof Error && noteError(event.error));
listen(window, 'unhandledrejection', ({ reason }) => reason instanceof Error && reason.name !== 'AbortError' && noteError(reason));

/** @type {Record<string, (argument: any) => unknown>} */
const commands = {
  /** @param {[boolean, boolean]} run */
  start([mayHurry, hostHasPointer]) {
    [inCharge, hasPointer] = [true, hostHasPointer];
    allowHurry(mayHurry);
    holdClock(true);
    gateOnly(() => true);
    setFallback({});
  },

  guardHidden,
  standBy,

  /** Gives the page back, for a tab that a person goes on using. Only what the run has set off is still gated. */
  release() {
    inCharge = false;
    allowHurry(false);
    holdClock(false);
    dropGuesses();
    guardHidden([false, false]);
    gateOnly((from) => leadOf(from) > 0 || (from.acted && !from.loop));
    setFallback({ aheadAtStart: Infinity });
  },

  /** A new action begins. */
  act() {
    renewNudges();
    Object.assign(tally, { requests: 0, threw: null, failures: [] });
    beginAct();
  },

  /** What follows comes of this press. @param {object} press */
  blame: (press) => setFallback({ acted: true, press, aheadAtStart: ahead() }),
  rest: () => setFallback({ press: latestPress(), loose: true }),
  earlyFor,
  inFlight: (/** @type {string} */ origin) => [...pending].filter(({ kind, acted, label }) => kind === 'request' && acted && label.includes(` ${origin}/`)).length,
  isLate: () => isLate,
  isStray,
  exchanges: reportExchanges,
  answerTo,
  takeOwnRequests,
  sendAfter,
  dropGuesses,
  hasFarTimers: (/** @type {number} */ within) => farTimers(within).length > 0,
  heedFarTimers: (/** @type {number} */ within) => farTimers(within).forEach((timer) => (timer.isHeeded = true)),
  hurry,
  hurryOurs: (/** @type {number} */ within) => hurry(within, true),
  nudge,
  skip,

  status() {
    handOver();
    reviewTimers();
    reviewLoads();
    const work = [];
    const timers = new Set();
    for (const { kind, label, since, acted } of pending) {
      // One timer stands for all that the agent caused, and one for the rest.
      if (kind === 'timer' && timers.size === timers.add(acted).size) continue;
      work.push({ kind, label, age: Math.round(now() - since), acted });
    }
    const failures = tally.failures.map(({ label, status }) => ({ label, status }));
    return { work, ...tally, failures, ...interest, looping: hasLoops() };
  },

  /**
   * Hears that the DOM changed. Says whether the page did it by itself, and whether it followed a stand-in answer.
   * @param {{ chars: number, enables: boolean, rewrote: 'figure' | 'text' | null }} change
   */
  mutated({ chars, enables, rewrote }) {
    const from = cause();
    const { loop } = from;
    const grew = chars > 0;
    resize(chars);
    noteChange(from, enables);
    if (grew) {
      noteGrowth(from);
      from.stream?.grew(chars);
    }
    if (loop && grew) loop.grewIn = loop.round;
    if (loop && rewrote === 'figure') loop.counted = pageNow();
    if (loop && rewrote) loop.ticks ||= !grew;
    return { byItself: Boolean(loop && (!grew || isEndless(loop))), stoodIn: from.stoodIn };
  },
};

listen(bridge, 'domloader:ask', ({ detail }) => signal(bridge, 'answer', commands[detail.command](detail.argument)));
