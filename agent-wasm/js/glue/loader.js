// Starts the WASM module, and connects it to the browser's events and to its host.
import * as flat from './flat.js';
import { connectGate, judgeForHost, openGate, resolveRequest } from './gate.js';
import * as input from './input.js';
import * as rendering from './rendering.js';
import * as storage from './storage.js';
import * as survey from './survey.js';
import * as targets from './targets.js';
import { askTracker } from './tracker.js';
import {
  activity, adoptRoot, changedBoxes, clickable, noteChanges, recordChanges, scrollListened, stopWatching, takeChangedAfterStandIn, watch,
} from './watch.js';

/**
 * @typedef {object} Agent The module's exports.
 * @property {(message: unknown) => void} receive
 * @property {() => void} wake
 * @property {(url: string, isPost: boolean, isReload: boolean) => boolean} may_navigate
 * @property {() => void} stayed
 * @property {import('./gate.js').Judge} judge
 * @property {(url: string, ms: number) => void} pause
 * @property {() => void} tend_gate
 */

/**
 * @param {(glue: object) => Agent} instantiate Called at the first message, so that a frame that is never run costs little.
 * @param {(json: string) => void} post Sends to the host.
 * @param {boolean} relays Whether the host takes a request from a frame that no agent runs in to the agent that does run.
 */
export function connect(instantiate, post, relays = false) {
  /** @type {Agent | undefined} */
  let agent;
  /** @type {Element | null} */
  let pointedAt = null;
  let parsed = document.readyState !== 'loading';
  let running = false;
  let timer = 0;
  let gateTimer = 0;
  const counts = { hops: 0, frames: 0 };

  /** @param {unknown} message */
  const send = (message) => post(JSON.stringify(message));

  /** @param {() => void} call */
  function guarded(call) {
    try {
      call();
    } catch (error) {
      send({ failed: String(error) });
    }
  }
  const wake = () => guarded(() => agent?.wake());
  connectGate(send, relays);

  const channel = new MessageChannel();
  channel.port1.onmessage = () => (counts.hops++, wake());
  // Observers report together, just after a frame, so this one's turn shows that the page's have had theirs.
  const frameWatcher = new IntersectionObserver(() => (frameWatcher.disconnect(), counts.frames++, wake()));

  addEventListener('DOMContentLoaded', () => ((parsed = true), channel.port2.postMessage(null)), true);
  performance.addEventListener('domloader:wake', wake);

  const { navigation } = /** @type {any} */ (window);
  navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
    if (!running || event.destination.sameDocument || event.defaultPrevented) return;
    const allowed = event.downloadRequest === null && agent?.may_navigate(event.destination.url, Boolean(event.formData), event.navigationType === 'reload');
    if (!allowed) event.preventDefault();
  });
  // A router may take the navigation over, or the page may call it off.
  for (const type of ['navigatesuccess', 'navigateerror']) navigation?.addEventListener(type, () => (agent?.stayed(), channel.port2.postMessage(null)));
  // The Navigation API does not see what opens in another window.
  for (const type of ['click', 'submit']) {
    addEventListener(type, (event) => {
      const opensWindow = event.composedPath().some((node) => node instanceof Element && node.matches(type === 'click' ? 'a[target=_blank]' : 'form[target=_blank]'));
      if (running && opensWindow) event.preventDefault();
    });
  }

  const glue = {
    ...flat, ...input, ...rendering, ...storage, ...survey, ...targets, askTracker, changedBoxes, recordChanges, resolveRequest, send, takeChangedAfterStandIn,
    openGate: () => openGate(agent ?? null),
    tendGateAfter: (/** @type {number} */ ms) => (clearTimeout(gateTimer), (gateTimer = setTimeout(() => guarded(() => agent?.tend_gate()), ms))),
    historyEntry: () => navigation?.currentEntry?.key ?? '',
    now: () => performance.now(),
    isParsed: () => parsed || document.readyState === 'complete',
    hasScripting: () => !matchMedia('(scripting: none)').matches,
    watchDocument: () => watch(document),
    changes: () => (noteChanges(), activity.changes),
    lastChange: () => activity.last,
    isClickable: (/** @type {Element} */ element) => clickable.has(element) || survey.outermostPointer(element) === element,
    hasScrollListener: (/** @type {Element} */ element) => scrollListened.has(element),
    pointAt: (/** @type {Element} */ element) => (pointedAt = element),
    hops: () => counts.hops,
    frames: () => counts.frames,
    requestHop: () => channel.port2.postMessage(null),
    requestFrame: () => (rendering.resumeRendering(true), frameWatcher.disconnect(), frameWatcher.observe(document.documentElement)),
    wakeAfter: (/** @type {number} */ ms) => (clearTimeout(timer), (timer = setTimeout(wake, ms))),
    /** @param {boolean} on */
    setRunning(on) {
      running = on;
      if (on) survey.startOver();
      else stopWatching();
      rendering.resumeRendering(false);
    },
  };

  send({ ready: { url: location.href } });
  return {
    receive: (/** @type {unknown} */ message) => guarded(() => (agent ??= instantiate(glue)).receive(message)),
    pointedAt: () => pointedAt,
    adoptRoot,
    judge: judgeForHost,
    resolve: resolveRequest,
  };
}
