// The elements that the page's intersection observers watch, and which of them have been on screen.
import { isShown } from './flat.js';

/** @type {WeakSet<Element>} */
const watched = new WeakSet();
/** @type {Set<Element>} */
const unseen = new Set();
/** @type {Element[]} */
const lately = [];

// One that only peeks in is not seen: the page's observer may ask for half of it, or for all.
const sighting = new IntersectionObserver(
  (reports) => {
    for (const { target, intersectionRatio, intersectionRect } of reports) {
      if (unseen.has(target) && (intersectionRatio > 0.99 || intersectionRect.height > 0.9 * innerHeight)) markSeen(target);
    }
  },
  { threshold: [0, 0.5, 0.995] },
);

/** @param {Element} target */
export function addTarget(target) {
  watched.add(target);
  unseen.add(target);
  sighting.observe(target);
}

/** @param {Element} target */
export function markSeen(target) {
  unseen.delete(target);
  sighting.unobserve(target);
  lately.push(target);
}

/** @param {Element} target */
export function dropTarget(target) {
  watched.delete(target);
  unseen.delete(target);
  sighting.unobserve(target);
}

/** @param {Element} target */
export const isUnseen = (target) => unseen.has(target);

/** @param {Element} target */
export const isWatched = (target) => watched.has(target) && target.isConnected;

/** Those that are laid out, and so can be scrolled to. */
export function unseenTargets() {
  for (const target of unseen) if (!target.isConnected) dropTarget(target);
  return [...unseen].filter((target) => isShown(target, false));
}

export const takeSeenTargets = () => [...new Set(lately.splice(0))];
