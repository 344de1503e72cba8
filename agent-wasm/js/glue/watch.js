// Notes which parts of the DOM have changed, so that a survey reads only those.
import { isElement, shadowOf, shadowRoots } from './flat.js';
import { noteBreak } from './siblings.js';
import { addTarget, dropTarget } from './targets.js';
import { askTracker } from './tracker.js';

/**
 * @typedef {object} Entry What the last survey knew of an element.
 * @property {number} id
 * @property {Entry | null} parent
 * @property {boolean} changed
 * @property {boolean} moved It may have changed anywhere while it was out of the document.
 * @property {number} beats Changes in a row that the page made by itself.
 * @property {number} revision
 * @property {number} marks
 * @property {number} frame
 * @property {number} pieces Texts and pictures within.
 * @property {number} chars
 * @property {number} print Equal for equal texts and pictures.
 * @property {number} words Equal for equal texts.
 * @property {number[] | null} rowPrints
 * @property {boolean} recycles
 * @property {import('./siblings.js').Siblings | null} siblings Its children, if they are many.
 * @property {string | null} omitted Its text, while that is left out of the result.
 */

/** @type {WeakMap<Node, Entry>} */
export const entries = new WeakMap();
/** @type {WeakSet<Element>} */
export const clickable = new WeakSet();
/** @type {WeakSet<Element>} */
export const scrollListened = new WeakSet();
/** @type {WeakSet<Element>} */
export const wheelListened = new WeakSet();
/** @type {Set<Document | ShadowRoot>} */
export const roots = new Set();

export const activity = { changes: 0, last: performance.now() };

/** Nodes that were added or rewritten: while the agent records them, and after the stand-in for a refused request. */
const changed = { nodes: /** @type {Set<Node> | null} */ (null), afterStandIn: /** @type {Set<Node>} */ (new Set()) };

/** @param {Node | null} node */
export function touch(node) {
  const element = node instanceof ShadowRoot ? node.host : node;
  for (let entry = element && entries.get(element); entry && !entry.changed; entry = entry.parent) entry.changed = true;
}

/** @param {NodeList} nodes */
function weigh(nodes) {
  let weight = 0;
  for (const node of nodes) weight += node.nodeType === Node.COMMENT_NODE ? 0 : (node.textContent?.trim().length ?? 0);
  return weight;
}

/** Whether a clock or a carousel could have made this change. @param {MutationRecord} record */
const isTick = ({ type, target }) =>
  type === 'attributes' || (!(isElement(target) && target.firstElementChild !== target.lastElementChild) && (target.textContent?.length ?? 0) < 100);

/** @param {MutationRecord} record */
function enables({ target, attributeName: name, addedNodes }) {
  if (!isElement(target)) return false;
  if (name === 'disabled' || name === 'aria-disabled') return !target.matches(':disabled, [aria-disabled=true]');
  return name === 'hidden' ? target.matches('button:not([hidden])') : addedNodes[0] instanceof HTMLButtonElement;
}

/** Whether these changes rewrite a short text, and whether that is one number. @param {MutationRecord[]} records */
function rewriting(records) {
  const texts = records.slice(0, 20).filter((record) => record.type !== 'attributes' && isTick(record)).map(({ target }) => target.textContent ?? '');
  return texts.some((text) => /^\D{0,20}\d[\d.,'\s]*\D{0,20}$/.test(text)) ? 'figure' : texts.length ? 'text' : null;
}

/** @param {MutationRecord[]} records */
function note(records) {
  if (!records.length) return;
  let growth = 0;
  for (const { type, target, addedNodes, removedNodes, oldValue } of records) {
    if (type === 'childList') growth += weigh(addedNodes) - weigh(removedNodes);
    else if (type === 'characterData') growth += (target.nodeValue?.length ?? 0) - (oldValue?.length ?? 0);
  }
  const origin = askTracker('mutated', { chars: growth, enables: records.some(enables), rewrote: rewriting(records) });
  const byItself = origin?.byItself || (records.length < 5 && records.every(isTick) && askTracker('isStray'));
  const beaten = new Set();
  for (const { type, target, addedNodes, previousSibling } of records) {
    const node = type === 'characterData' ? target.parentNode : target;
    if (!node) continue;
    touch(node);
    if (type === 'attributes') continue;
    const siblings = entries.get(node)?.siblings;
    if (siblings) noteBreak(siblings, type === 'characterData' ? target.previousSibling : previousSibling);
    for (const slot of (isElement(node) && shadowOf(node)?.querySelectorAll('slot')) || []) touch(slot);
    for (const fresh of type === 'characterData' ? [target] : addedNodes) {
      if (!byItself) changed.nodes?.add(fresh);
      if (origin?.stoodIn) changed.afterStandIn.add(fresh);
    }
    for (const added of addedNodes) {
      const entry = entries.get(added);
      if (entry) entry.moved = true;
    }
    beaten.add(entries.get(node));
  }
  for (const entry of beaten) if (entry) entry.beats = byItself ? entry.beats + 1 : 0;
  activity.last = performance.now();
  if (!byItself) activity.changes++;
}

const observer = new MutationObserver(note);

export const noteChanges = () => note(observer.takeRecords());

/** Starts to record the changed nodes afresh, or stops. @param {boolean} on */
export function recordChanges(on) {
  changed.nodes = on ? new Set() : null;
}

/** The elements that these nodes are, or are the text of. @param {Iterable<Node>} nodes */
const boxesOf = (nodes) => [...new Set([...nodes].map((node) => (isElement(node) ? node : node.parentElement)))].filter((box) => box?.isConnected);

export const changedBoxes = () => boxesOf(changed.nodes ?? []);

/** The elements whose text has changed after a stand-in answer since this was last asked. */
export function takeChangedAfterStandIn() {
  const boxes = boxesOf(changed.afterStandIn);
  changed.afterStandIn.clear();
  return boxes;
}

/** @param {Document | ShadowRoot} root */
export function watch(root) {
  if (roots.has(root)) return;
  roots.add(root);
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true, characterDataOldValue: true });
  /** @param {string} type @param {(element: Element) => void} heard */
  const on = (type, heard) => root.addEventListener(type, ({ target }) => heard(/** @type {Element} */ (target)), true);
  on('domloader:clickable', (element) => (clickable.add(element), touch(element)));
  on('domloader:scroller', (element) => (scrollListened.add(element), touch(element)));
  on('domloader:wheeled', (element) => (wheelListened.add(element), touch(element)));
  on('domloader:watched', addTarget);
  on('domloader:unwatched', dropTarget);
  on('slotchange', touch);
}

export function stopWatching() {
  observer.disconnect();
  roots.clear();
}

/** @type {Node | null} */
let courier = null;
performance.addEventListener('domloader:courier', (event) => (courier = /** @type {Node} */ (/** @type {FocusEvent} */ (event).relatedTarget)));
performance.addEventListener('domloader:root', () => {
  const root = courier?.getRootNode();
  if (root instanceof ShadowRoot) adoptRoot(root);
});

/** Makes a shadow root known that this world cannot find by itself. @param {ShadowRoot} root */
export function adoptRoot(root) {
  shadowRoots.set(root.host, root);
  watch(root);
  touch(root);
}
