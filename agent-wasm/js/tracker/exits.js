// The other ways by which a page reaches its server: beacons, forms, navigations and what a script gives a source.
import { apply, cause, dispatch, enter, listen, noteScript, wrap, wrapProperty } from './causes.js';
import { absolute, admit, textOf } from './gate.js';

/** @typedef {import('./causes.js').Cause} Cause @typedef {import('./gate.js').Outgoing} Outgoing */

/** The status of the stand-in answer to analytics. */
const MEASUREMENT = 202;

const { submit: nativeSubmit } = HTMLFormElement.prototype;
// A form's fields hide its methods of the same name.
const { getAttribute, setAttribute } = Element.prototype;

wrap(Navigator.prototype, 'sendBeacon', (call, [url, body]) => {
  return admit({ channel: 'beacon', method: 'POST', url: absolute(url), body: textOf(body) }, { send: call }) ? call() : true;
});

/** @param {Element} element @param {unknown} source @param {() => void} assign */
function load(element, source, assign) {
  // What only sounded like a pixel turns out to be part of the page.
  const standIn = (/** @type {number} */ status) => (status === MEASUREMENT && element.isConnected ? assign() : dispatch(element, new Event('load')));
  if (element instanceof HTMLScriptElement) noteScript(element);
  if (admit({ channel: 'resource', method: 'GET', url: absolute(source) }, { send: assign, standIn })) assign();
}

const LOADERS = [HTMLImageElement, HTMLScriptElement, HTMLIFrameElement];
for (const { prototype } of LOADERS) wrapProperty(prototype, 'src', 'set', (call, [source], element) => load(element, source, call));
wrap(Element.prototype, 'setAttribute', (call, [name, value], element) => {
  return name === 'src' && LOADERS.some((kind) => element instanceof kind) ? load(element, value, call) : call();
});

/** Chrome submits a form in a later task. @type {Cause | null} */
let submitting = null;
/** A navigation that the gate has let go is being made again. */
let isAdmitted = false;

/** @param {Record<string, string>} attributes @param {FormData} fields */
function submitCopy(attributes, fields) {
  const form = document.createElement('form');
  for (const [name, value] of Object.entries({ ...attributes, hidden: '' })) apply(setAttribute, form, [name, value]);
  form.append(...[...fields].map(([name, value]) => Object.assign(document.createElement('input'), { type: 'hidden', name, value })));
  document.documentElement.append(form);
  apply(nativeSubmit, form, []);
}

/** Says whether a form may be submitted now. One that replaces this document is judged as it navigates. @param {HTMLFormElement} form @param {HTMLElement | null} button */
function admitForm(form, button) {
  const read = (/** @type {string} */ name) => button?.getAttribute(`form${name}`) ?? apply(getAttribute, form, [name]) ?? '';
  const [action, target, method] = [absolute(read('action') || location.href), read('target'), read('method').toUpperCase()];
  if (!target || target === '_self' || method === 'DIALOG' || (window === top && /^_(top|parent)$/.test(target))) return (submitting = cause()), true;
  const fields = new FormData(form, button);
  const sent = method === 'POST' ? { method, url: action, body: textOf(fields) } : { method: 'GET', url: `${action.split(/[?#]/)[0]}?${textOf(fields)}` };
  return admit({ channel: 'resource', ...sent }, { send: () => submitCopy({ action, target, method, enctype: read('enctype') }, fields) });
}

wrap(HTMLFormElement.prototype, 'submit', (call, _, form) => (admitForm(form, null) ? call() : undefined));
addEventListener('submit', (event) => {
  const { target: form, submitter, isTrusted, defaultPrevented } = event;
  if (isTrusted && !defaultPrevented && form instanceof HTMLFormElement && !admitForm(form, submitter)) event.preventDefault();
});

const { navigation } = /** @type {any} */ (window);
if (navigation) {
  listen(navigation, 'navigate', (event) => {
    const { destination: { url, sameDocument }, formData: fields } = event;
    const [from, wasAdmitted] = [submitting, isAdmitted];
    [submitting, isAdmitted] = [null, false];
    if (sameDocument || wasAdmitted || !event.cancelable) return;
    if (from && fields) enter(from);
    const send = () => {
      isAdmitted = true;
      if (fields) submitCopy({ action: url, method: 'post' }, fields);
      else location.assign(url);
    };
    if (!admit({ channel: 'navigation', method: fields ? 'POST' : 'GET', url, body: textOf(fields) }, { send })) event.preventDefault();
  }, false);
}
