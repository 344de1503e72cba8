// The agent's end of the line to the tracker, which lives in the page's own world.

/** @type {unknown} */
let answer;
performance.addEventListener('domloader:answer', (event) => (answer = /** @type {CustomEvent} */ (event).detail));

/** Null where the tracker does not run, as in a sandboxed frame. @param {string} command @param {unknown} [argument] @returns {any} */
export function askTracker(command, argument) {
  answer = null;
  performance.dispatchEvent(new CustomEvent('domloader:ask', { detail: { command, argument } }));
  return answer;
}
