// The elements that the page's intersection observers watch, and which of them have been on screen.
import { isShown } from './flat.js';

/** @type {WeakSet<Element>} */
const watched = new WeakSet();
/** @type {Set<Element>} */
const unseen = new Set();
/** @type {Element[]} */
const lately = [];

const sighting = new IntersectionObserver((reports) => {
  for (const { target, isIntersecting } of reports) {
    if (!isIntersecting || !unseen.has(target)) continue;
    markSeen(target);
  }
});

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
