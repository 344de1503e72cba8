// One walk over what changed. It writes the view that the host merges, and picks out elements for the agent to judge.
// It is JavaScript because it touches every node, and a call out of WASM costs several times the read that it makes.
import { hasLegacyQuery, isElement, isShown, isSlot, isUnread, resolve, shadowOf, shownChildren, textOf } from './flat.js';
import { MANY, catchUp } from './siblings.js';
import { clickable, entries, noteChanges, scrollListened, touch, watch, wheelListened } from './watch.js';

/** @typedef {import('./watch.js').Entry} Entry */

/** As in `core/src/protocol.rs`. `core/src/view.rs` gives the format of the nodes. */
const PRESSED = 2;
const TICKING = 4;
/** The offset of a row that follows the screen, as in `core/src/merge/tree/places.rs`. */
const STUCK = -(2 ** 31);
const MAX_DEPTH = 500;
const MAX_ELEMENTS = 2_000_000;
const LATEST_TEXTS = 4;
const BEATS_OF_A_CLOCK = 3;

const CONTROL_TAGS = new Set(['a', 'button', 'summary']);
const CONTROL_ROLES = new Set(['button', 'tab', 'link', 'treeitem']);
const BUTTON_INPUTS = new Set(['button', 'submit', 'image']);
const NEVER_BOXES = new Set(['head', 'p', 'span', 'tr', 'td', 'th', 'b', 'i', 'em', 'strong', 'svg', 'g', 'select', 'html']);
const BUSY_CLASS = /spinner|skeleton|shimmer|load(er|ing)/i;
const BUSY_TEXT = /(\.\.\.|…|中)$|^(loading|please wait)/i;

/** Elements met since the agent last asked, by what they may be. @type {Record<string, Element[]>} */
const finds = { controls: [], scrollers: [], wheeled: [], overlays: [], frames: [], signs: [], recyclers: [] };
/** A number for each text ever seen. @type {Map<string, number>} */
const texts = new Map();
/** @type {unknown[]} */
let nodes = [];
let elements = 0;
let visited = 0;
/** The last few of them, among which an error message would be. @type {string[]} */
const latest = [];
let revision = 0;
let novel = 0;
let afterScroll = false;
let isFirst = true;
let hasOmissions = false;

/** @param {Element} element @param {Entry | null} parent @returns {Entry} */
function entryOf(element, parent) {
  let entry = entries.get(element);
  if (!entry) {
    entry = { id: elements++, parent, changed: true, moved: false, beats: 0, marks: 0, frame: 0, pieces: 0, chars: 0, print: 0, words: 0, revision: 0, rowPrints: null, recycles: false, siblings: null, omitted: null };
    entries.set(element, entry);
  }
  entry.parent = parent;
  return entry;
}

/** @param {Entry} entry @param {string} text @param {boolean} counts */
function addPiece(entry, text, counts) {
  let number = texts.get(text);
  if (number === undefined) {
    texts.set(text, (number = texts.size + 1));
    if (counts) novel++;
    if (text.length < 200 && latest.push(text) > LATEST_TEXTS) latest.shift();
  }
  if (counts) entry.pieces++;
  entry.print = (Math.imul(entry.print, 31) + number) | 0;
}

/** Children with slots resolved. A shadow root's styles would restyle the whole page. @param {Element} element @param {Entry} entry @returns {Node[]} */
function childrenOf(element, entry) {
  const root = shadowOf(element);
  if (root) watch(root);
  const children = shownChildren(element);
  if (!root && !children.some(isSlot)) return children;
  return children.flatMap((child) => {
    if (child instanceof HTMLStyleElement) return [];
    if (!isSlot(child)) return [child];
    entryOf(child, entry).changed = false;
    return childrenOf(child, entry);
  });
}

/** @param {Element} element @param {Entry | null} parent @param {number} depth @param {{ afresh: boolean, unread: boolean, inControl: boolean, ticking: boolean }} above */
function visit(element, parent, depth, above) {
  const entry = entryOf(element, parent);
  if (!entry.changed && !entry.moved && !above.afresh) return nodes.push(entry.id), entry;
  if (isHollowed(element, entry)) {
    entry.changed = entry.moved = false;
    return nodes.push(entry.id), entry;
  }
  visited++;
  const tag = element.localName;
  const ticking = entry.beats >= BEATS_OF_A_CLOCK;
  const isPressable = CONTROL_TAGS.has(tag) || CONTROL_ROLES.has(element.getAttribute('role') ?? '');
  const here = {
    afresh: above.afresh || entry.moved,
    unread: above.unread || isUnread(element) || tag === 'head',
    inControl: above.inControl || isPressable,
    // What a control says about its own loading is not content either.
    ticking: above.ticking || ticking || Boolean(entry.marks & PRESSED),
  };
  entry.changed = entry.moved = false;
  entry.pieces = entry.chars = entry.print = entry.words = 0;
  entry.revision++;

const isRead = depth < MAX_DEPTH && elements < MAX_ELEMENTS;
  const mayKeep = isRead && !hasOmissions && !entry.recycles && element.getAttribute('role') !== 'row' && !shadowOf(element);
  const wasMany = (entry.rowPrints?.length ?? 0) >= MANY && element.getRootNode() === document && tag !== 'template';
  const siblings = (entry.siblings = mayKeep && wasMany ? catchUp(element, here.afresh ? null : entry.siblings) : null);
  let children = siblings?.nodes ?? (isRead ? childrenOf(element, entry) : [new Text(element.textContent ?? '')]);
  if (hasOmissions) children = children.filter((child) => !isOmitted(child));
  if (tag === 'style') children = withScriptedRules(/** @type {HTMLStyleElement} */ (element), children);
  if (element.getAttribute('role') === 'row') children = inColumnOrder(element, children);
  let offsets = null;
  if (entry.recycles) ({ children, offsets } = inVisualOrder(element, children));

/** @type {number[]} */
  const rowPrints = [];
  let longestRow = 0;
  let ownText = '';
  let runStart = 0;
  let unchangedRows = 0;
  /** The children from `runStart` to here are as they were last sent. @param {number} end */
  const endRun = (end) => (end > runStart && nodes.push({ run: [entry.id, runStart, end] }), (runStart = end + 1));
  for (let at = 0; at < children.length; at++) {
    let inner = siblings?.read[at];
    if (inner === undefined || inner?.changed || inner?.moved) {
      endRun(at);
      const child = children[at];
      inner = isElement(child) ? visit(child, entry, depth + 1, here) : null;
      const text = inner ? '' : readText(child, entry, here.unread, !here.ticking && tag !== 'button');
      ownText ||= text;
      if (siblings) siblings.read[at] = text ? undefined : inner;
    } else if (inner) {
      unchangedRows++;
    }
    if (!inner) continue;
    if (!ticking) entry.pieces += inner.pieces;
    entry.chars += inner.chars;
    longestRow = Math.max(longestRow, inner.chars);
    entry.print = (Math.imul(entry.print, 31) + inner.print) | 0;
    rowPrints.push(inner.chars ? inner.words : inner.print);
    entry.words = (Math.imul(entry.words, 31) + inner.words) | 0;
  }
  endRun(children.length);
  const picture = tag === 'img' && !here.unread && element.getAttribute('src');
  if (picture && !picture.startsWith('data:')) addPiece(entry, picture, !here.ticking);
  // One part that holds nearly everything makes it a layout, in which a clock and a carousel may change together.
  const isLayout = longestRow > 0.75 * entry.chars;
  if (afterScroll && !entry.recycles && !ticking && !isLayout && hasShedRows(entry, rowPrints, unchangedRows)) {
    entry.recycles = true;
    finds.recyclers.push(element);
  }
  entry.rowPrints = rowPrints.length > 1 ? rowPrints : null;

  const attributes = [];
  for (const name of element.getAttributeNames()) {
    const value = element.getAttribute(name)?.toWellFormed() ?? '';
    attributes.push(name, (name === 'href' && hasLegacyQuery(value) && resolve(value)) || value);
  }
  if (tag === 'img') keepSource(element, attributes);
  nodes.push([entry.id, tag, children.length, attributes, entry.marks | (ticking ? TICKING : 0), entry.frame, offsets]);
  if (!here.unread) sort(element, entry, { isPressable, inControl: above.inControl, ownText, isBox: rowPrints.length > 0 });
  return entry;
}

/** Writes a text or a comment, and gives what it says. @param {Node} node @param {Entry} parent @param {boolean} isUnread @param {boolean} counts */
function readText(node, parent, isUnread, counts) {
  const data = (node.nodeValue ?? '').toWellFormed();
  const isComment = node.nodeType === Node.COMMENT_NODE;
  nodes.push(isComment ? { comment: data } : data);
  const text = isUnread || isComment ? '' : data.trim();
  if (!text) return '';
  addPiece(parent, text, counts);
  parent.words = (Math.imul(parent.words, 31) + (texts.get(text) ?? 0)) | 0;
  parent.chars += text.length;
  return text;
}

/** @param {Node} node */
function isOmitted(node) {
  const entry = entries.get(node);
  if (!entry || entry.omitted !== node.textContent) return false;
  // It is read afresh if it ever says something else.
  entry.changed = false;
  return (entry.moved = true);
}

/** @type {WeakSet<Element>} */
const hollowed = new WeakSet();

/** Some feeds empty the rows that are far off screen, and keep their boxes. Such a row stays as it was last seen. @param {Element} element @param {Entry} entry */
function isHollowed(element, entry) {
  const wasFull = entry.pieces > 1 || entry.chars > 40;
  if (!wasFull || !(afterScroll || hollowed.has(element)) || element.childElementCount > 1 || element.firstElementChild?.firstChild) return false;
  if (textOf(element, 1) || element.firstElementChild?.localName === 'img' || getComputedStyle(element).position === 'absolute') return false;
  const { top, bottom, height } = element.getBoundingClientRect();
  const isOffScreen = bottom < 0 || top > innerHeight;
  return height > 0 && Boolean(element.nextElementSibling ?? element.previousElementSibling) && isOffScreen && Boolean(hollowed.add(element));
}

/** Files an element under everything that it may be. @param {Element} element @param {Entry} entry @param {{ isPressable: boolean, inControl: boolean, ownText: string, isBox: boolean }} seen */
function sort(element, entry, { isPressable, inControl, ownText, isBox }) {
  const tag = element.localName;
  const role = element.getAttribute('role');
  const isShort = entry.chars <= 80;
  if (isPressable || element.hasAttribute('aria-expanded') || element.hasAttribute('onclick') || (clickable.has(element) && entry.chars < 300)) {
    addControl(element);
  } else if (tag === 'input' ? BUTTON_INPUTS.has(/** @type {HTMLInputElement} */ (element).type) : !inControl && isShort && (ownText || !isBox)) {
    const pointed = tag === 'input' ? element : outermostPointer(element);
    if (pointed) addControl(pointed);
  }
  if (tag === 'iframe' || tag === 'frame' || ((tag === 'object' || tag === 'embed') && element.getAttribute('type') === 'text/html')) finds.frames.push(element);
  const looksBusy = isShort && (BUSY_CLASS.test(element.getAttribute('class') ?? '') || BUSY_TEXT.test(ownText) || role === 'status');
  if (looksBusy || role === 'progressbar' || tag === 'progress' || element.getAttribute('aria-busy') === 'true') finds.signs.push(element);
  if (inControl || isPressable || NEVER_BOXES.has(tag) || !(isBox || tag === 'iframe' || tag === 'div')) return;
  const { overflowY, position, zIndex } = getComputedStyle(element);
  if (overflowY === 'auto' || overflowY === 'scroll' || scrollListened.has(element)) finds.scrollers.push(element);
  if (wheelListened.has(element) && isClipped(element)) finds.wheeled.push(element);
  const floats = position === 'fixed' || position === 'sticky' || (position === 'absolute' && Number(zIndex) >= 100);
  // A body is pinned to keep it from scrolling behind an overlay.
  if ((floats && tag !== 'body') || tag === 'dialog' || role === 'dialog' || role === 'alertdialog') finds.overlays.push(element);
}

/** @param {Element} box */
const isClipped = (box) => [box, box.parentElement].some((at) => at && at !== document.body && /hidden|clip/.test(getComputedStyle(at).overflowY));

/** @type {WeakSet<Element>} */
const controls = new WeakSet();

/** @param {Element} element */
function addControl(element) {
  controls.add(element);
  finds.controls.push(element);
}

/** @param {Element} element */
export const isControl = (element) => controls.has(element);

/** The controls that are shown inside a box, in reading order. @param {Element} box @param {number} limit */
export function controlsWithin(box, limit) {
  /** @type {Element[]} */
  const found = [];
  /** @param {Element} parent */
  const search = (parent) => {
    for (const child of shownChildren(parent)) {
      if (found.length >= limit || !isElement(child)) continue;
      if (controls.has(child) && isShown(child, false)) found.push(child);
      search(child);
    }
  };
  search(box);
  return found;
}

/** Rises whenever anything within changes. @param {Element} element */
export const revisionOf = (element) => entries.get(element)?.revision ?? 0;

/** A pointer cursor is inherited; the control is where it starts. @param {Element} element */
export function outermostPointer(element) {
  let found = null;
  for (let at = /** @type {Element | null} */ (element); at && getComputedStyle(at).cursor === 'pointer'; at = at.parentElement) found = at;
  return found;
}

/** The last real source of each picture, and what it was the source of. @type {WeakMap<Element, { source: string, subject: string }>} */
const sources = new WeakMap();

/** Where lazy loaders keep an address until it is needed. */
const LAZY_SOURCE = /^data-(src|original|(.+-)?lazy(load|-src)?)$/;

/**
 * Lazy loaders take a source away again when its picture leaves the screen, and give none to a slide that is never shown.
 * @param {Element} image @param {string[]} attributes
 */
function keepSource(image, attributes) {
  const source = image.getAttribute('src');
  const subject = `${image.getAttribute('data-src')} ${image.getAttribute('alt')}`;
  if (source && !source.startsWith('data:')) return void sources.set(image, { source, subject });
  const earlier = sources.get(image);
  const promised = attributes.find((value, index) => index % 2 && LAZY_SOURCE.test(attributes[index - 1]) && /^[^\s{]*[./][^\s{]+$/.test(value));
  const kept = earlier?.subject === subject ? earlier.source.toWellFormed() : promised;
  if (!kept) return;
  const at = attributes.findIndex((name, index) => index % 2 === 0 && name === 'src');
  attributes.splice(at < 0 ? attributes.length : at, 2, 'src', kept);
}

/** CSS-in-JS libraries add rules that the markup does not show. @param {HTMLStyleElement} style @param {Node[]} children */
function withScriptedRules(style, children) {
  if (style.textContent || !style.sheet) return children;
  return [new Text(Array.from(style.sheet.cssRules, (rule) => rule.cssText).join('\n'))];
}

/** @param {Entry} entry @param {number[]} rowPrints @param {number} unchanged How many rows are known to have stayed. */
function hasShedRows(entry, rowPrints, unchanged) {
  if (!entry.rowPrints || entry.rowPrints.length - unchanged < 2) return false;
  const remaining = new Set(rowPrints);
  return entry.rowPrints.filter((print) => print && !remaining.has(print)).length > 1;
}

/** A virtual list may move its nodes by position alone, and park the spare ones far above. @param {Element} list @param {Node[]} children */
function inVisualOrder(list, children) {
  let origin = 0;
  for (let at = /** @type {Element | null} */ (list); at; at = at.parentElement) {
    if (at === document.documentElement) origin = -scrollY;
    else if (at.scrollTop) origin = at.getBoundingClientRect().top - at.scrollTop;
    if (at.scrollTop) break;
  }
  const rows = children.filter(isElement).map((row) => {
    // The rows of a CSS grid may have no box of their own.
    const box = (getComputedStyle(row).display === 'contents' && row.firstElementChild) || row;
    const style = getComputedStyle(box);
    const isStuck = style.position === 'sticky' && style.top !== 'auto';
    return { row, position: style.position, top: isStuck ? STUCK : Math.round(box.getBoundingClientRect().top - origin) };
  });
  if (rows.every(({ position }) => position === 'absolute')) {
    const shown = rows.filter(({ row, top }) => top > -5000 && row.checkVisibility({ visibilityProperty: true })).sort((a, b) => a.top - b.top);
    if (shown.length) return { children: shown.map(({ row }) => row), offsets: shown.map(({ top }) => top) };
  }
  return { children, offsets: list.checkVisibility() ? rows.map(({ top }) => top) : null };
}

/** A grid that places its cells by hand may append a column wherever it belongs. @param {Element} row @param {Node[]} children */
function inColumnOrder(row, children) {
  if (!children.length || !children.every(isElement) || children[0].hasAttribute('aria-colindex')) return children;
  if (!children.every((cell) => getComputedStyle(cell).position === 'absolute')) return children;
  const cells = children.map((cell) => ({ cell, box: cell.getBoundingClientRect() }));
  if (cells.some(({ box }) => !box.width || box.top !== cells[0].box.top)) return children;
  const direction = getComputedStyle(row).direction === 'rtl' ? -1 : 1;
  return cells.sort((a, b) => direction * (a.box.left - b.box.left)).map(({ cell }) => cell);
}

/** Reads what changed, and gives the running totals. @param {boolean} scrolled */
export function survey(scrolled) {
  watch(document);
  noteChanges();
  const root = document.documentElement ?? document.createElement('html');
  const known = entries.get(root);
  afterScroll = scrolled;
  visited = 0;
  const above = { afresh: isFirst, unread: false, inControl: false, ticking: false };
  const { pieces, chars, print } = known && !known.changed && !isFirst ? known : visit(root, null, 0, above);
  isFirst = false;
  if (visited) revision++;
  return { visited, revision, novel, pieces, chars, print, elements, overflowed: elements >= MAX_ELEMENTS };
}

/** A new run has a new host, which has seen nothing of this document. */
export function startOver() {
  isFirst = true;
  nodes = [];
}

/** The nodes written since the last view was taken; null when there are none. */
export function takeView() {
  const view = nodes;
  nodes = [];
  return view.length ? view : null;
}

export const takeLatestTexts = () => latest.splice(0);

/** @param {string} kind */
export const takeFinds = (kind) => [...new Set(finds[kind].splice(0))].filter((element) => element.isConnected);

/** Adds a hint to an element in the next view. @param {Element} element @param {number} marks @param {number} frame */
export function mark(element, marks, frame) {
  const entry = entries.get(element);
  if (!entry || ((entry.marks | marks) === entry.marks && !frame)) return;
  entry.marks |= marks;
  entry.frame = frame || entry.frame;
  touch(element);
}

/** @param {Element} element @param {number} marks */
export function unmark(element, marks) {
  const entry = entries.get(element);
  if (entry) entry.marks &= ~marks;
  touch(element);
}

/** Leaves an element out of the views, for as long as it says just that. @param {Element} element */
export function omit(element) {
  const entry = entries.get(element) ?? entryOf(element, null);
  entry.omitted = element.textContent;
  hasOmissions = true;
  touch(element.parentNode);
}

/** @param {Element} element */
export const charsIn = (element) => entries.get(element)?.chars ?? 0;

/** @param {Element} element */
export const piecesIn = (element) => entries.get(element)?.pieces ?? 0;

/** The same for as long as the element is. @param {Element} element */
export const identityOf = (element) => entries.get(element)?.id ?? 0;

/** Equal for equal texts and pictures. @param {Element} element */
export const printOf = (element) => entries.get(element)?.print ?? 0;
