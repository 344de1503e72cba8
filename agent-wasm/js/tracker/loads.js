// What a script waits for without asking for it itself: style sheets, pictures, films, fonts and frames.
import { cause, close, follow, listen, now, open, pending, rootCause, wrapProperty } from './causes.js';

/** @typedef {import('./causes.js').Cause} Cause @typedef {import('./causes.js').Work} Work */

/** An element that has not been put into the document by then was made for something else. */
const UNATTACHED_MS = 5000;
/** Only a run looks through them, and a person may keep the tab for long after it. */
const MAX_AWAITED = 5000;
/** A frame that has loaded is about to say so. */
const GREETING_MS = 300;

/** Elements whose `load` is listened for. @type {Map<HTMLElement, { from: Cause, since: number, work?: Work }>} */
const awaited = new Map();
/** @type {WeakSet<EventTarget>} */
const loaded = new WeakSet(document.getElementsByTagName('iframe'));
/** @type {Work | undefined} */
let greeting;

/** @param {HTMLElement} element */
function isLoading(element) {
  if (element instanceof HTMLLinkElement) return element.relList.contains('stylesheet') && Boolean(element.href) && !element.disabled && !loaded.has(element);
  if (element instanceof HTMLImageElement) return !element.complete && element.loading !== 'lazy';
  if (element instanceof HTMLMediaElement) return !element.readyState && !element.error && element.preload !== 'none' && Boolean(element.currentSrc || element.src);
  return element instanceof HTMLIFrameElement && element.src.startsWith('http') && element.loading !== 'lazy' && !loaded.has(element);
}

/** The page listens for the `load` of an element. @param {unknown} element */
export function awaitLoad(element) {
  const isKnownKind = element instanceof HTMLImageElement || element instanceof HTMLMediaElement || element instanceof HTMLIFrameElement || (element instanceof HTMLLinkElement && !element.sheet);
  if (!isKnownKind || awaited.has(element)) return;
  const from = cause();
  if (awaited.size < MAX_AWAITED) awaited.set(element, { from, since: now() });
  // A lazy loader may fetch a picture off the page, and only then give it to the one on the page.
  queueMicrotask(() => {
    if (!(element instanceof HTMLImageElement) || element.isConnected || element.complete) return;
    const work = open('reply', 'a preloaded image', from);
    for (const end of ['load', 'error']) listen(element, end, () => close(work, from));
  });
}

for (const end of ['load', 'error']) {
  listen(document, end, ({ target }) => {
    const known = awaited.get(target);
    awaited.delete(target);
    loaded.add(target);
    if (target instanceof HTMLIFrameElement && known?.work) {
      if (greeting) pending.delete(greeting);
      greeting = open('resource', 'a message from a frame', known.from);
    }
    if (known) close(known.work, known.from);
  });
}
listen(window, 'message', () => greeting && pending.delete(greeting));

/** Brings their entries in `pending` up to date. */
export function reviewLoads() {
  // Any frame may be what renews a session, however small it is.
  if (window.length) for (const frame of document.getElementsByTagName('iframe')) if (isLoading(frame) && !awaited.has(frame)) awaited.set(frame, { from: rootCause(), since: now() });
  for (const [element, known] of awaited) {
    if ((element.isConnected || element instanceof HTMLMediaElement) && isLoading(element)) {
      const isSheet = element instanceof HTMLLinkElement;
      known.work ??= open(isSheet ? 'request' : 'resource', isSheet ? 'a style sheet' : 'a picture, a film or a frame', known.from, known.since);
    } else if (element.isConnected || known.work || now() - known.since > UNATTACHED_MS) {
      if (known.work) pending.delete(known.work);
      awaited.delete(element);
    }
  }
  if (greeting && now() - greeting.since > GREETING_MS) pending.delete(greeting);
}

wrapProperty(Object.getPrototypeOf(document.fonts), 'ready', 'get', (call, _, fonts) => {
  if (fonts.status !== 'loading') return call();
  const from = cause();
  const work = open('background', 'fonts', from);
  follow(call(), () => close(work, from), () => {});
  return call();
});
