// A tab as the conductor's `Browser`. A frame is Chrome's number for it, 0 for the main one.
import { call } from '../calls.js';
import { BETWEEN_DOCUMENTS_MS, causeOf, sleep } from '../conductor.js';

/** @typedef {import('../conductor.js').Line} Line */

/** A script that is sent to a document as it is left may never be answered, so another soon follows. */
const RETRY_MS = { first: 25, longest: 1000 };

/** Who waits for the port of each name. Names cannot be guessed. @type {Map<string, (port: chrome.runtime.Port) => void>} */
export const expectedPorts = new Map();

export const newName = () => `domloader:${crypto.randomUUID()}`;

export class Tab {
  /** Origins without which the run fell short. @type {Set<string>} */
  lacking = new Set();
  /** How many the main frame has had. */
  documents = 0;

  /** @param {number} id @param {string} origin */
  constructor(id, origin) {
    this.id = id;
    this.origin = origin;
  }

  /** @param {number} frame @param {Line} line */
  async connect(frame, line) {
    const name = newName();
    if (frame === 0) this.documents++;
    const connected = new Promise((done) => expectedPorts.set(name, (port) => done(join(port, line))));
    let refusedSince = 0;
    let refusal = '';
    for (let pause = RETRY_MS.first; line.isOpen && expectedPorts.has(name); pause = Math.min(pause * 1.3, RETRY_MS.longest)) {
      if (/^No (tab|frame) with|WebAssembly/.test(refusal) || (refusal && performance.now() - refusedSince > BETWEEN_DOCUMENTS_MS)) {
        expectedPorts.delete(name);
        throw new Error(inPlainWords(refusal));
      }
      call('worker', 'connect', this.id, frame, name).then(
        () => (refusal = ''),
        (error) => ([refusedSince, refusal] = [refusal ? refusedSince : performance.now(), causeOf(error)]),
      );
      await Promise.race([connected, sleep(pause)]);
    }
    expectedPorts.delete(name);
  }

  /** @param {number} frame @param {boolean} hasSource @param {Line} line */
  async pointedFrame(frame, hasSource, line) {
    const name = newName();
    while (line.isOpen) {
      const origins = await call('worker', 'describeFrame', this.id, frame);
      if (!origins) return null;
      const { source, parent } = origins;
      if (source?.startsWith('http') && source !== parent && source !== this.origin && !(await call('worker', 'mayAccess', source))) {
        this.lacking.add(source);
        throw new Error(`the extension may not read ${new URL(source).host}`);
      }
      const found = await call('worker', 'findFrame', this.id, frame, name, hasSource).catch(() => null);
      if (found) return /** @type {number} */ (found);
      await sleep(30);
    }
    return null;
  }

  /** A real click takes the `debugger` permission, which is too much to ask. */
  async point() {
    return false;
  }

  /** So does pausing a request. */
  async raiseBackstop() {
    return false;
  }
}

/** @param {chrome.runtime.Port} port @param {Line} line */
function join(port, line) {
  if (!line.isOpen) return port.disconnect();
  let json = '';
  port.onMessage.addListener(([piece, isLast]) => {
    json += piece;
    if (!isLast) return;
    line.hear(json);
    json = '';
  });
  port.onDisconnect.addListener(() => (void chrome.runtime.lastError, line.close()));
  line.post = (message) => port.postMessage(message);
  line.hangUp = () => port.disconnect();
}

/** @param {string} cause Chrome's reason for refusing a script. */
function inPlainWords(cause) {
  if (/error page/.test(cause)) return 'a page could not be loaded';
  if (/^No (tab|frame) with/.test(cause)) return 'the page was closed';
  return /^Cannot access/.test(cause) ? 'the tab went to a page that the extension may not read' : cause;
}
