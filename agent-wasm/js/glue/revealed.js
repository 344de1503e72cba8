// What a press has brought into view, whether the page added it or had it folded away.
import { encloses, isElement, isShown, isUnread, parentOf, precedes, shownChildren, siblingOf } from './flat.js';
import { charsIn } from './survey.js';
import { changed } from './watch.js';

/**
 * @typedef {object} Region Where a control's content would show.
 * @property {Element} control
 * @property {Element | null} panel The one that it names.
 * @property {Element | null} end The next control of its kind, if several are pressed together.
 * @property {Element[]} folded Boxes with text that were out of sight.
 */

const REACH = { up: 6, along: 12, down: 4, elements: 200 };
/** Past this much, there is no doubt that it is content. */
const PLENTY_CHARS = 200;
const NOT_CONTENT = 'h1, h2, h3, h4, h5, h6, th, summary, button, [role=tab], [role=heading], [role=button]';
const EMPTY_LIST = ':is(ul, ol, dl, tbody, [role=list], [role=rowgroup], [role=feed]):not(:has(*))';

/** A panel may be folded by its height alone. @param {Element} box */
const isOpen = (box) => isShown(box, false) && (box.getBoundingClientRect().height > 1 || !/hidden|clip/.test(getComputedStyle(box).overflowY));

/** Looks around a control before it is pressed. @param {Element} control @param {Element | null} panel @param {Element | null} end @returns {Region} */
export function regionOf(control, panel, end) {
  /** @type {Element[]} */
  const folded = [];
  let budget = REACH.elements;
  /** @param {Element} box @param {number} depth */
  const search = (box, depth) => {
    if (budget-- <= 0 || !charsIn(box)) return;
    if (!isOpen(box)) folded.push(box);
    else if (depth) for (const child of shownChildren(box).filter(isElement).slice(0, REACH.along)) search(child, depth - 1);
  };
  if (panel) search(panel, REACH.down);
  for (let at = /** @type {Element | null} */ (control), up = 0; at && up < REACH.up && !(end && encloses(at, end)); at = parentOf(at), up++) {
    for (let next = siblingOf(at, true), n = 0; next && n < REACH.along && !(end && encloses(next, end)); next = siblingOf(next, true), n++) search(next, REACH.down);
  }
  return { control, panel, end, folded };
}

/** How much text a node shows, apart from headings and controls. @param {Node} node @param {number} enough @returns {number} */
function textIn(node, enough) {
  if (!isElement(node)) return node instanceof Text ? node.data.trim().length : 0;
  if (isUnread(node) || node.matches(NOT_CONTENT) || !isOpen(node)) return 0;
  let chars = 0;
  for (const child of shownChildren(node)) if (chars < enough) chars += textIn(child, enough - chars);
  return chars;
}

/**
 * @param {Region} region @param {boolean} isNovel Whether the page has any text that it never had before.
 * @returns How much text that is, and where. A gap in it is surely still to be filled, and an empty box perhaps.
 */
export function revealedIn({ control, panel, end, folded }, isNovel) {
  /** @param {Element} box */
  const isWithin = (box) => {
    if (panel?.isConnected && encloses(panel, box)) return true;
    return !end || !control.isConnected || !end.isConnected || (!precedes(box, control) && precedes(box, end)) || box === parentOf(control);
  };
  const boxOf = (/** @type {Node} */ node) => (isElement(node) ? node : node.parentElement);
  const added = [...(changed.nodes ?? [])].filter((node) => {
    const box = node.isConnected && boxOf(node);
    return box && !encloses(control, box) && !box.closest(NOT_CONTENT) && isOpen(box) && isWithin(box);
  });
  const unfolded = folded.filter((box) => box.isConnected && isOpen(box));
  const chars = [...unfolded, ...(isNovel ? added : [])].reduce((sum, node) => sum + (sum < PLENTY_CHARS ? textIn(node, PLENTY_CHARS) : 0), 0);
  const boxes = [...new Set([...unfolded, ...added.map(boxOf)])].filter((box) => box !== null);
  /** @param {string} css */
  const shows = (css) => boxes.some((box) => [box, ...box.querySelectorAll(css)].some((part) => part.matches(css) && isShown(part, false)));
  const isClosedAgain = control.matches('[aria-expanded=false], details:not([open]) > summary');
  return { chars, isClosedAgain, hasGap: shows(`${EMPTY_LIST}, iframe`), hasEmptyBox: chars < PLENTY_CHARS && shows('div:empty:last-child'), boxes };
}

/** Whether the page has an empty box that it may mean to fill. */
export function hasVacancy() {
  const vacant = document.querySelectorAll(`${EMPTY_LIST}, :is(div, section, aside):is([id], [class]):empty`);
  const isOrnament = (/** @type {Element} */ box) => !box.id && box.localName === 'div' && box.getBoundingClientRect().height > 0;
  return [...vacant].some((box) => isShown(box, false) && !box.closest('nav, header, footer') && !isOrnament(box));
}
