// Chrome lays out and paints all of a long list after each step, which soon costs more than the step. A page is not
// rendered while a view transition waits for its update, so one that waits for us spares those frames.

/** Chrome gives up on a transition after 4 s, so another takes over before that. */
const LONGEST_PAUSE_MS = 3000;
/** Beginning and ending a pause take a frame each, so a page that keeps needing frames is left alone. */
const MOST_INTERRUPTIONS = 3;

/** @type {(() => void) | null} */
let end = null;
let interruptions = 0;

export const isRenderingPaused = () => Boolean(end);

export function pauseRendering() {
  if (end || interruptions >= MOST_INTERRUPTIONS) return;
  const { promise, resolve } = Promise.withResolvers();
  const transition = document.startViewTransition(() => promise);
  const timer = setTimeout(() => (resumeRendering(false), pauseRendering()), LONGEST_PAUSE_MS);
  transition.ready.catch(() => {});
  end = () => (clearTimeout(timer), transition.skipTransition(), resolve(null));
}

/** @param {boolean} isNeeded The page, or a wait for it, cannot go on without a frame. */
export function resumeRendering(isNeeded) {
  if (end && isNeeded) interruptions++;
  end?.();
  end = null;
}
