// Carries requests from the tracker, and from the host's backstop, to the agent's gate, and its rulings back.

/**
 * @typedef {(ticket: number, request: unknown, origin: unknown, own: unknown[]) => number} Judge
 * @typedef {{ judge: Judge, pause: (url: string, ms: number) => void }} Gate
 */

const GO = 0;
const WAIT = 1;

/** Tells this agent's presses from those of a frame's agent, which may share a tracker with it. */
export const SELF = Math.random();

/** @type {Map<number, (word: number, body: string) => void>} */
const waiting = new Map();
let tickets = 0;

/** Null until a run has begun in this document. @type {Gate | null} */
let gate = null;
/** @type {((json: object) => void) | null} */
let relay = null;

/** @param {Gate | null} opened */
export function openGate(opened) {
  gate = opened;
}

/** Ends the wait of a request. @param {number} ticket @param {number} word 0 to send it, or the status of its stand-in answer. @param {string} body */
export function resolveRequest(ticket, word, body) {
  const finish = waiting.get(ticket);
  waiting.delete(ticket);
  finish?.(word, body);
}

/** @param {(word: number, body: string) => void} finish @param {(ticket: number) => number} rule */
function submit(finish, rule) {
  const ticket = ++tickets;
  waiting.set(ticket, finish);
  const word = rule(ticket);
  if (word === GO) waiting.delete(ticket);
  return word;
}

/** The ruling on a request that the host has paused. @param {unknown} request @returns {Promise<number>} */
export const judgeForHost = (request) => new Promise((done) => submit(done, (ticket) => gate?.judge(ticket, request, null, []) ?? GO) === GO && done(GO));

/** Answers a tracker. @param {Performance} bridge @param {boolean} isHome It is this document's. */
export function attend(bridge, isHome) {
  /** @param {string} name @param {(detail: any) => void} heard */
  const on = (name, heard) => bridge.addEventListener(`domloader:${name}`, (event) => heard(/** @type {CustomEvent} */ (event).detail));
  /** @param {string} name @param {unknown} detail */
  const say = (name, detail) => bridge.dispatchEvent(new CustomEvent(`domloader:${name}`, { detail }));
  on('judge', ({ ticket: theirs, request, origin, own }) => {
    const by = origin.press?.by;
    if (by === undefined ? !isHome : by !== SELF) return;
    // A frame that no agent runs in asks the one that does, through the host.
    const isForeign = origin.press && by === undefined;
    const rule = (/** @type {number} */ ticket) => (isForeign ? relay && (relay({ unjudged: { ticket, request } }), WAIT) : gate?.judge(ticket, request, origin, own)) ?? GO;
    say('ruled', submit((word, body) => say('resolve', [theirs, word, body]), rule));
  });
  on('pause', ([url, ms]) => gate?.pause(url, ms));
}

/** @param {(message: object) => void} send @param {boolean} relays Whether the host passes requests on between frames. */
export function connectGate(send, relays) {
  relay = relays ? send : null;
  attend(performance, true);
  performance.addEventListener('domloader:passed', (event) => send({ passed: /** @type {CustomEvent} */ (event).detail }));
}
