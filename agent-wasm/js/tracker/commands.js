// What the agent may ask of the tracker. An event carries the question, and another the answer, in the same call.
import { bridge, cause, isEndless, listen, now, pending, resize, setActing, signal, tally, wrap } from './causes.js';
import { handOver, interest } from './interest.js';
import { isLate, isStray } from './late.js';
import { setReadOnly } from './network.js';
import './tasks.js';
import { allowHurry, hasLoops, hurry, noteGrowth, nudge, renewNudges, reviewTimers, skip } from './timers.js';

let inCharge = false;

wrap(window, 'open', (call) => (inCharge ? null : call()));
wrap(window, 'print', (call) => (inCharge ? undefined : call()));

/** @type {Record<string, (argument: any) => unknown>} */
const commands = {
  /** @param {boolean} mayHurry */
  start(mayHurry) {
    inCharge = true;
    allowHurry(mayHurry);
  },

  /** Gives the page back, for a tab that a person goes on using. */
  release() {
    inCharge = false;
    allowHurry(false);
    setReadOnly(false);
    setActing(false);
  },

  /** @param {boolean} readOnly */
  act(readOnly) {
    setActing(true);
    setReadOnly(readOnly);
    renewNudges();
    Object.assign(tally, { requests: 0, failures: [] });
  },

  rest: () => setActing(false),
  isLate: () => isLate,
  isStray,
  hurry,
  hurryOurs: (/** @type {number} */ within) => hurry(within, true),
  nudge,
  skip,

  status() {
    handOver();
    reviewTimers();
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

  /** Hears that the DOM changed, and says whether the page did it by itself. @param {number} chars */
  mutated(chars) {
    const from = cause();
    const grew = chars > 0;
    resize(chars);
    if (grew) {
      noteGrowth(from);
      from.stream?.grew(chars);
    }
    if (!from.loop) return false;
    if (grew) from.loop.grewIn = from.loop.round;
    return !grew || isEndless(from.loop);
  },
};

listen(bridge, 'domloader:ask', ({ detail }) => signal(bridge, 'answer', commands[detail.command](detail.argument)));
