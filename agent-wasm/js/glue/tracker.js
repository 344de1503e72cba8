// The agent's end of the line to the tracker, which lives in the page's own world.
import { SELF, attend } from './gate.js';

/** What a frame's agent also says to the tracker of the document whose scripts drive that frame. */
const SHARED = new Set(['act', 'blame', 'rest', 'status', 'hurry', 'hurryOurs']);

/** @param {Performance} bridge @param {string} command @param {unknown} argument @returns {any} */
function ask(bridge, command, argument) {
  let answer = null;
  const hear = (/** @type {Event} */ event) => (answer = /** @type {CustomEvent} */ (event).detail);
  bridge.addEventListener('domloader:answer', hear);
  bridge.dispatchEvent(new CustomEvent('domloader:ask', { detail: { command, argument } }));
  bridge.removeEventListener('domloader:answer', hear);
  return answer;
}

/** Until the frame's first action, the parent's books are about the parent. */
let hasActed = false;

/** A frame with no address is written by its parent, whose `fetch` and timers its controls then use. */
const isWrittenByParent = () => Boolean(frameElement) && /^(about:blank|javascript:|$)/.test(frameElement?.getAttribute('src') ?? '');

/** Null where the tracker does not run, as in a sandboxed frame. @param {string} command @param {unknown} [argument] @returns {any} */
export function askTracker(command, argument) {
  if (command === 'blame') argument = { .../** @type {object} */ (argument), by: SELF };
  if (command === 'act' && !hasActed && isWrittenByParent()) attend(parent.performance, false);
  const own = ask(performance, command, argument);
  hasActed ||= command === 'act';
  if (!hasActed || !SHARED.has(command) || own === true || !isWrittenByParent()) return own;
  const parents = ask(parent.performance, command, argument);
  if (command !== 'status' || !own || !parents) return own || parents;
  const work = [...own.work, ...parents.work.filter((/** @type {{ acted: boolean }} */ { acted }) => acted)];
  return { ...own, work, requests: own.requests + parents.requests, failures: [...own.failures, ...parents.failures] };
}
