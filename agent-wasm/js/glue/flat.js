// The DOM as a person sees it: shadow roots in place of their hosts' children, slots in place of what they show.

/** Open and closed. @type {WeakMap<Element, ShadowRoot>} */
export const shadowRoots = new WeakMap();

const UNREAD = new Set(['script', 'style', 'noscript', 'template']);

/** @param {Node} node @returns {node is Element} */
export const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;

/** @param {Element} element */
export const isUnread = (element) => UNREAD.has(element.localName);

/** @param {Element} element @returns {ShadowRoot | null} */
export const shadowOf = (element) => element.shadowRoot ?? shadowRoots.get(element) ?? null;

/** @param {Node} node @returns {node is HTMLSlotElement} */
export const isSlot = (node) => node instanceof HTMLSlotElement && node.getRootNode() !== document;

/** @param {Element} element @returns {Node[]} */
export function shownChildren(element) {
  const assigned = isSlot(element) ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  const parent = shadowOf(element) ?? (element instanceof HTMLTemplateElement ? element.content : element);
  const children = [];
  for (let child = parent.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** @param {Element} element @returns {Element | null} */
export function parentOf(element) {
  const parent = element.assignedSlot ?? element.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent && isElement(parent) ? parent : null;
}

/** @param {Element} element @returns {Element | null} */
export const firstChildOf = (element) =>
  (isSlot(element) ? element.assignedElements()[0] : null) ?? (shadowOf(element) ?? element).firstElementChild;

/** @param {Element} element @returns {Element | null} */
export const lastChildOf = (element) =>
  (isSlot(element) ? element.assignedElements().at(-1) : null) ?? (shadowOf(element) ?? element).lastElementChild;

/** Its own texts: one before each child element, and one after the last. @param {Element} element */
export function textsOf(element) {
  const texts = [''];
  for (const child of shownChildren(element)) {
    if (child instanceof Text) texts[texts.length - 1] += child.data;
    else if (isElement(child) && !isUnread(child)) texts.push('');
  }
  return texts;
}

/** @param {Element} element @param {boolean} next @returns {Element | null} */
export function siblingOf(element, next) {
  const sibling = next ? element.nextElementSibling : element.previousElementSibling;
  return sibling && isUnread(sibling) ? siblingOf(sibling, next) : sibling;
}

/** @param {Element} ancestor @param {Element} element */
export function encloses(ancestor, element) {
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) if (at === ancestor) return true;
  return false;
}

/** Whether `first` is read before `second`. @param {Element} first @param {Element} second */
export function precedes(first, second) {
  for (let a = /** @type {Element | undefined} */ (first); a; a = hostOf(a)) {
    for (let b = /** @type {Element | undefined} */ (second); b; b = hostOf(b)) {
      if (a.getRootNode() === b.getRootNode()) return Boolean(a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING);
    }
  }
  return false;
}

/** @param {Element} element */
function hostOf(element) {
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? root.host : undefined;
}

/** Stops at `limit`, so that asking it of the whole page costs no more than of a button. @param {Element} element @param {number} limit */
export function textOf(element, limit) {
  let text = '';
  /** @param {Element} parent */
  const read = (parent) => {
    const assigned = isSlot(parent) ? parent.assignedNodes() : [];
    let child = assigned[0] ?? (shadowOf(parent) ?? parent).firstChild;
    for (let n = 1; child && text.length <= limit; child = assigned.length ? assigned[n++] : /** @type {Node} */ (child.nextSibling)) {
      if (child instanceof Text) {
        const piece = child.data.slice(0, limit + 1000).replace(/\s+/g, ' ');
        text += !text || text.endsWith(' ') ? piece.trimStart() : piece;
      } else if (isElement(child) && !isUnread(child)) {
        read(child);
      }
    }
  };
  read(element);
  return text.trimEnd().slice(0, limit);
}

/** The tag and attributes in one string, since each crossing into WASM has a price. @param {Element} element */
export function glanceAt(element) {
  let packed = element.localName;
  for (const name of element.getAttributeNames()) packed += `\0${name}\0${element.getAttribute(name)?.slice(0, 2048).replaceAll('\0', '')}`;
  return packed;
}

/** @param {Element} element @param {boolean} opaque Whether a transparent element counts as unseen. @returns {boolean} */
export function isShown(element, opaque) {
  if (element.checkVisibility({ visibilityProperty: true, opacityProperty: opaque })) return true;
  const child = getComputedStyle(element).display === 'contents' && firstChildOf(element);
  return child ? isShown(child, opaque) : false;
}

/** A panel may be folded by its height alone. @param {Element} box */
export const isOpen = (box) => isShown(box, false) && (!/hidden|clip/.test(getComputedStyle(box).overflowY) || box.getBoundingClientRect().height > 1);

/** @param {string} href */
export function resolve(href) {
  if (!hasLegacyQuery(href)) return URL.parse(href, document.baseURI)?.href;
  return URL.parse(Object.assign(document.createElement('a'), { href }).href)?.href;
}

/** A link sends its query in the page's encoding, where `URL` and a saved page would use UTF-8. @param {string} href */
export const hasLegacyQuery = (href) => document.characterSet !== 'UTF-8' && /\?.*[^ -~]/.test(href);
