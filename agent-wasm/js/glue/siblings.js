// The children of a long list as the last survey found them, so that a row more costs the next one only that row.

/**
 * @typedef {import('./watch.js').Entry} Entry
 * @typedef {object} Siblings
 * @property {Node[]} nodes
 * @property {(Entry | null | undefined)[]} read For each, its entry; null for white space; nothing for other text.
 * @property {number} intact How many of them, from the first on, are still there.
 */

/** Fewer children than this are simply read again. */
export const MANY = 100;

/** @type {WeakMap<Node, number>} */
const places = new WeakMap();

/** Something has been added, removed or rewritten just after `previous`. @param {Siblings} siblings @param {Node | null} previous */
export function noteBreak(siblings, previous) {
  const place = previous ? places.get(previous) : -1;
  // One that is not known has been added since, and that was a break too.
  if (place !== undefined && (!previous || siblings.nodes[place] === previous)) siblings.intact = Math.min(siblings.intact, place + 1);
}

/** Reads those that follow the intact ones. @param {Element} parent @param {Siblings | null} known @returns {Siblings} */
export function catchUp(parent, known) {
  const siblings = known ?? { nodes: [], read: [], intact: 0 };
  const { nodes, read } = siblings;
  nodes.length = read.length = siblings.intact;
  for (let child = nodes.length ? nodes[nodes.length - 1].nextSibling : parent.firstChild; child; child = child.nextSibling) {
    places.set(child, nodes.push(child) - 1);
  }
  siblings.intact = nodes.length;
  return siblings;
}
