// The events of a person's press and scroll, and what is on screen.
import { encloses, shadowOf } from './flat.js';
import { isRenderingPaused } from './rendering.js';
import { roots } from './watch.js';

const PRESS = ['pointerover', 'mouseover', 'pointerenter', 'mouseenter', 'pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'];

let lastPlace = new DOMRect();

/** The whole sequence, since widgets differ in which event they act on. @param {Element} element */
export function press(element) {
  // To measure it would lay the page out.
  const { left, top, width, height } = isRenderingPaused() ? lastPlace : (lastPlace = element.getBoundingClientRect());
  // A listener may sit on a child that fills the control, which a real click would hit first.
  let target = element;
  while (target.childElementCount === 1 && target.textContent?.trim() === target.firstElementChild?.textContent?.trim()) {
    target = /** @type {Element} */ (target.firstElementChild);
  }
  for (const type of PRESS) {
    const travels = !type.endsWith('enter');
    const init = {
      bubbles: travels, cancelable: travels, composed: true, view: window, detail: 1, buttons: type.endsWith('down') ? 1 : 0,
      clientX: left + width / 2, clientY: top + height / 2, pointerId: 1, pointerType: 'mouse', isPrimary: true,
    };
    const receiver = travels && target.isConnected ? target : element;
    receiver.dispatchEvent(type.startsWith('mouse') ? new MouseEvent(type, init) : new PointerEvent(type, init));
  }
}

/** Speed plugins hold a page's scripts back until there is a sign of a person. Some ignore the first. */
export function stir() {
  for (const clientX of [1, 2]) document.documentElement?.dispatchEvent(new MouseEvent('mousemove', { bubbles: true, clientX, clientY: 200 }));
}

const KEY_CODES = { Escape: 27, ArrowRight: 39 };

/** @param {Element} element @param {keyof typeof KEY_CODES} key */
export function pressKey(element, key) {
  if (!element.contains(document.activeElement) || key !== 'Escape') /** @type {HTMLElement} */ (element).focus?.({ preventScroll: true });
  const target = element.contains(document.activeElement) ? (document.activeElement ?? element) : element;
  const init = { key, code: key, keyCode: KEY_CODES[key], which: KEY_CODES[key], bubbles: true, cancelable: true, composed: true };
  for (const type of ['keydown', 'keyup']) target.dispatchEvent(new KeyboardEvent(type, init));
  // Chrome closes a native dialog only for a real key.
  if (element instanceof HTMLDialogElement && element.dispatchEvent(new Event('cancel', { cancelable: true }))) element.close();
}

/** The middle of an element, if a real pointer there would be on it. @param {Element} element */
export function pointOn(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const [x, y] = [Math.round(left + width / 2), Math.round(top + Math.min(height / 2, 200))];
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
  // Text in a slot is hit as part of the shadow root's host.
  const isSlotted = hit && shadowOf(hit) === element.getRootNode() && element.querySelector('slot');
  return hit && (encloses(element, hit) || isSlotted) ? [x, y] : null;
}

/** @type {Element | null} */
let aimedAt = null;

/** While set, a real click that lands anywhere else is stopped: the page may shift under the pointer. @param {Element | null} element */
export function aimAt(element) {
  aimedAt = element;
}

for (const type of PRESS.slice(4)) {
  addEventListener(type, (event) => {
    if (!aimedAt || !event.isTrusted) return;
    const seen = /** @type {Element} */ (event.composedPath()[0]);
    // From out here, a closed shadow root shows only its host.
    if (encloses(aimedAt, seen) || (shadowOf(seen) && encloses(seen, aimedAt))) return;
    event.stopImmediatePropagation();
    event.preventDefault();
  }, true);
}

/** What was last scrolled, by us or to bring something into view. @type {EventTarget} */
let scrolled = document;
addEventListener('scroll', (event) => (scrolled = event.composedPath()[0]), true);

export const repeatScroll = () => scrolled.dispatchEvent(new Event('scroll', { bubbles: scrolled === document }));

/** Tells the page at once; Chrome's own event would wait for the next frame. @param {Element} scroller @param {number} left @param {number} top */
export function scrollTo(scroller, left, top) {
  scroller.scrollTo({ left, top, behavior: 'instant' });
  scrolled = scroller === document.scrollingElement ? document : scroller;
  repeatScroll();
}

/** For a list that listens to the wheel, since it is too short to scroll or moves by itself. @param {Element} scroller @param {number} deltaY */
export function turnWheel(scroller, deltaY) {
  scroller.dispatchEvent(new WheelEvent('wheel', { deltaY, bubbles: true, cancelable: true, composed: true }));
}

export const hasPicturesInFlight = () => [...document.images].some((image) => !image.complete && image.loading !== 'lazy');

/** Ends the transitions that would end anyway, and says whether there were any. */
export function finishAnimations() {
  let any = false;
  for (const root of roots) {
    for (const animation of root.getAnimations()) {
      const end = animation.effect?.getComputedTiming().endTime;
      if (animation.playState !== 'running' || typeof end !== 'number' || end > 5000 || !animation.playbackRate) continue;
      animation.finish();
      any = true;
    }
  }
  return any;
}

/** @param {Element} element */
export const isAnimated = (element) => element.getAnimations({ subtree: true }).length > 0;

/** In the document and every shadow root. A selector that Chrome rejects finds nothing. @param {string} selector */
export function queryAll(selector) {
  try {
    return [...roots].flatMap((root) => [...root.querySelectorAll(selector)]);
  } catch {
    return [];
  }
}
