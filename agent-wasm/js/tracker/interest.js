// What the page listens to and watches. The agent's world sees neither listeners nor closed shadow roots.
import {
  bridge, cause, close, dispatch, enter, enterFallback, listen, open, rootCause, signal, wrap, wrapConstructor, wrapProperty,
} from './causes.js';
import { awaitLoad } from './loads.js';
import { hearAlso } from './streams.js';

const NativeObserver = IntersectionObserver;
const NativeFocusEvent = FocusEvent;
const { observe: nativeObserve } = NativeObserver.prototype;
const PRESS = new Set(['click', 'mousedown', 'mouseup', 'pointerdown', 'pointerup']);
const LOADED = ['load', 'loadedmetadata', 'loadeddata', 'canplay'];
const SCROLL = new Set(['scroll', 'scrollend', 'wheel']);

export const interest = { scrolling: false, observing: false };

/** Elements that the agent has yet to hear of. @type {Record<string, Set<Element>>} */
const news = { clickable: new Set(), scroller: new Set(), wheeled: new Set(), watched: new Set(), unwatched: new Set() };
/** @type {Set<ShadowRoot>} */
const roots = new Set();
/** @type {Set<unknown>} */
const loadListeners = new Set();
/** @type {import('./causes.js').Work | undefined} */
let loading;

wrap(EventTarget.prototype, 'addEventListener', (call, [type, listener], self) => {
  const target = self ?? window;
  const isPage = target === window || target === document || target === document.body;
  if (PRESS.has(type) && !isPage && target instanceof Element) news.clickable.add(target);
  else if (SCROLL.has(type) && isPage) interest.scrolling = true;
  else if (type === 'scroll' && target instanceof Element) news.scroller.add(target);
  else if (type === 'wheel' && target instanceof Element) news.wheeled.add(target);
  else if (type === (target === window ? 'load' : 'readystatechange') && isPage) loadListeners.add(listener);
  else if (LOADED.includes(type)) awaitLoad(target);
  else if (target instanceof EventSource) hearAlso(target, type);
  return call();
});
wrap(EventTarget.prototype, 'removeEventListener', (call, [type, listener]) => {
  if (type === 'load' || type === 'readystatechange') loadListeners.delete(listener);
  return call();
});

/** @param {object} owner @param {string} name @param {(self: any) => void} noticed */
const onAssignment = (owner, name, noticed) => wrapProperty(owner, name, 'set', (call, [value], self) => (call(), value && noticed(self)));

onAssignment(HTMLElement.prototype, 'onclick', (element) => news.clickable.add(element));
onAssignment(HTMLElement.prototype, 'onscroll', (element) => news.scroller.add(element));
for (const type of LOADED) onAssignment(HTMLElement.prototype, `on${type}`, awaitLoad);

/** Finds the handlers that were assigned before the tracker came. React gives one to everything that it listens to. */
export function noteHandlers() {
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('body *:not(a, button, [onclick])'))) {
    if (element.onclick) news.clickable.add(element);
  }
}

/** @type {import('./causes.js').Work | undefined} */
let firstReport;

/** An observer first reports after the next frame, and so does this one. */
function awaitFirstReport() {
  interest.observing = true;
  if (firstReport || !document.documentElement) return;
  firstReport = open('task', 'an observer', cause());
  const observer = new NativeObserver(() => {
    observer.disconnect();
    close(firstReport);
    firstReport = undefined;
  });
  nativeObserve.call(observer, document.documentElement);
}

wrapConstructor('IntersectionObserver', (make, [callback, ...rest]) => {
  if (typeof callback !== 'function') return make();
  /** @this {IntersectionObserver} @param {unknown[]} args */
  function report(...args) {
    enterFallback(true);
    return callback.apply(this, args);
  }
  return make([report, ...rest]);
});

/** @type {WeakMap<IntersectionObserver, Set<Element>>} */
const targets = new WeakMap();
/** @type {WeakMap<Element, number>} */
const observerCounts = new WeakMap();

/** @param {IntersectionObserver} observer @param {Element} target */
function unwatch(observer, target) {
  if (!targets.get(observer)?.delete(target)) return;
  const left = (observerCounts.get(target) ?? 1) - 1;
  observerCounts.set(target, left);
  if (left) return;
  news.watched.delete(target);
  news.unwatched.add(target);
}

wrap(NativeObserver.prototype, 'observe', (call, [target], observer) => {
  call();
  const own = targets.get(observer) ?? new Set();
  if (own.has(target)) return;
  targets.set(observer, own.add(target));
  observerCounts.set(target, (observerCounts.get(target) ?? 0) + 1);
  news.unwatched.delete(target);
  news.watched.add(target);
  awaitFirstReport();
});
wrap(NativeObserver.prototype, 'unobserve', (call, [target], observer) => (call(), unwatch(observer, target)));
wrap(NativeObserver.prototype, 'disconnect', (call, _, observer) => {
  call();
  for (const target of targets.get(observer) ?? []) unwatch(observer, target);
});
wrap(ResizeObserver.prototype, 'observe', (call) => (call(), awaitFirstReport()));

wrap(Element.prototype, 'attachShadow', (call) => {
  const root = call();
  roots.add(root);
  return root;
});

/** Passes on what the page has set up since last time. An event carries a node from one world to the other. */
export function handOver() {
  for (const root of roots) {
    if (!root.host.isConnected) continue;
    roots.delete(root);
    // No event leaves a closed root with its target intact, so the agent gets a node first, which then moves in.
    const courier = document.createComment('');
    dispatch(bridge, new NativeFocusEvent('domloader:courier', { relatedTarget: courier }));
    root.append(courier);
    signal(bridge, 'root');
    courier.remove();
  }
  for (const [name, elements] of Object.entries(news)) {
    for (const element of elements) {
      if (element.isConnected) signal(element, name);
      if (element.isConnected || name === 'unwatched') elements.delete(element);
    }
  }
  interest.scrolling ||= Boolean(window.onscroll ?? document.onscroll ?? window.onwheel);

  // The load event waits for every picture, so it matters only to a page that listens for it.
  const awaitsLoad = document.readyState !== 'complete' && (loadListeners.size > 0 || window.onload || document.onreadystatechange);
  if (awaitsLoad) loading ??= open('request', 'the load event', rootCause());
  else if (loading) loading = void close(loading);
}

listen(window, 'load', (event) => event.target === document && close(loading, rootCause()));
listen(document, 'DOMContentLoaded', (event) => event.isTrusted && enter(rootCause()));
