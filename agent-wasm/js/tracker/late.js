// For a tracker that comes after the page's scripts, as when a person starts a run in an open tab. It has missed the
// listeners, observers, intervals and channels that they set up, so it assumes that there are some.
import { enterFallback, isInFollowedTask, listen, wrap } from './causes.js';
import { interest, noteHandlers } from './interest.js';
import './tasks.js';

export const isLate =
  document.scripts.length > 0 ||
  performance.getEntriesByType('resource').some((entry) => /** @type {PerformanceResourceTiming} */ (entry).initiatorType === 'script');

/** Whether the code that is running was started by something that was missed. */
export const isStray = () => isLate && !isInFollowedTask();

if (isLate) {
  Object.assign(interest, { scrolling: true, observing: true });
  noteHandlers();
  for (const type of ['click', 'scroll']) listen(window, type, () => enterFallback(false));

  // A framework's scheduler has its channel already. A message on a new one, sent alongside, stands in for it.
  const echo = new MessageChannel();
  echo.port1.start();
  wrap(MessagePort.prototype, 'postMessage', (call, _, port) => {
    if (port !== echo.port2) echo.port2.postMessage(null);
    return call();
  });
}
