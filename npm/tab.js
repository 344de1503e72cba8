// A page of Playwright or Puppeteer as the conductor's `Browser`. Both hand out DevTools sessions, and only those
// give the agent a world of its own.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { NetworkCheck } from './backstop.js';
import { BETWEEN_DOCUMENTS_MS, causeOf, sleep } from './conductor.js';

/**
 * @typedef {import('./conductor.js').Line} Line
 * @typedef {{ send(method: string, params?: object): Promise<any>, on(event: string, heard: (event: any) => void): unknown, detach(): Promise<void> }} Session
 * @typedef {{ id: string, session: Session, owner?: { frame: Frame, backendNodeId: number } }} Frame
 */

const WORLD = 'domloader';
const BINDING = 'domloaderSend';
const DETACH_MS = 1000;

/** @param {string} name */
const script = (name) => readFileSync(new URL(`page/${name}.js`, import.meta.url), 'utf8');
const [TRACKER, AGENT] = [script('tracker'), script('agent') + script('shell')];

export class DevToolsTab {
  /** Each open line, with its frame and its agent's context. @type {Map<Line, { frame: Frame, contextId: number }>} */
  #agents = new Map();
  /** @type {Session[]} */
  #sessions = [];
  #check = new NetworkCheck((request) => this.#judge(request));
  #page;
  main = /** @type {Frame} */ ({});

  /** @param {any} page */
  constructor(page) {
    this.#page = page;
  }

  /** Takes hold of the page, and goes to `url` if there is one. The caller keeps the time. @param {string} [url] */
  async open(url) {
    const page = this.#page;
    this.main = await this.#attend(await (page.createCDPSession?.() ?? page.context().newCDPSession(page)));
    // A tab in the background would get no frames.
    await this.main.session.send('Emulation.setFocusEmulationEnabled', { enabled: true });
    // Puppeteer cannot stop waiting any earlier than this.
    if (url) await page.goto(url, { timeout: 0, waitUntil: page.createCDPSession ? 'domcontentloaded' : 'commit' });
  }

  /** Sets a session up, and gives its top frame. @param {Session} session @returns {Promise<Frame>} */
  async #attend(session) {
    this.#sessions.push(session);
    /** @param {(agent: { frame: Frame, contextId: number }) => boolean} test */
    const lines = (test) => [...this.#agents].filter(([, agent]) => test(agent)).map(([line]) => line);
    /** @param {number} [id] */
    const linesIn = (id) => lines(({ frame, contextId }) => frame.session === session && contextId === (id ?? contextId));
    session.on('Runtime.bindingCalled', ({ name, payload, executionContextId }) => name === BINDING && !this.#check.hear(payload) && linesIn(executionContextId)[0]?.hear(payload));
    session.on('Runtime.executionContextDestroyed', ({ executionContextId }) => linesIn(executionContextId).forEach((line) => line.close()));
    session.on('Runtime.executionContextsCleared', () => linesIn().forEach((line) => line.close()));
    session.on('Page.frameDetached', ({ frameId, reason }) => reason === 'remove' && lines(({ frame }) => frame.id === frameId).forEach((line) => line.close()));
    const [{ frameTree }] = await Promise.all([
      session.send('Page.getFrameTree'),
      session.send('Page.enable'),
      session.send('Runtime.enable'),
      session.send('Runtime.addBinding', { name: BINDING, executionContextName: WORLD }),
      session.send('Page.addScriptToEvaluateOnNewDocument', { source: TRACKER, runImmediately: true }),
    ]);
    return { id: frameTree.frame.id, session };
  }

  /** @param {Frame} frame @param {Line} line */
  async connect(frame, line) {
    for (const end = performance.now() + BETWEEN_DOCUMENTS_MS; line.isOpen; await sleep(20)) {
      try {
        return await this.#join(frame, line);
      } catch (error) {
        this.#agents.delete(line);
        if (performance.now() > end) throw new Error(`a document could not be entered (${causeOf(error)})`, { cause: error });
      }
    }
  }

  /** @param {Frame} frame @param {Line} line */
  async #join(frame, line) {
    const { executionContextId: contextId } = await frame.session.send('Page.createIsolatedWorld', { frameId: frame.id, worldName: WORLD });
    const evaluate = async (/** @type {string} */ expression) => {
      const { result, exceptionDetails } = await frame.session.send('Runtime.evaluate', { expression, contextId, returnByValue: true });
      if (exceptionDetails) throw new Error(result.description);
      return result.value;
    };
    if (!(await evaluate(`${AGENT};domloader.canRun()`))) await evaluate(`${script('fallback')};0`);
    if (await evaluate("location.protocol === 'chrome-error:'")) throw new Error('it did not load');
    this.#agents.set(line, { frame, contextId });
    line.post = (json) => void evaluate(`domloaderLine.receive(${JSON.stringify(json)})`).catch(() => this.#page.isClosed() && line.close());
    line.hangUp = () => (this.#agents.delete(line), void evaluate('domloaderLine.hangUp()').catch(() => {}));
    if (!(await evaluate(`Boolean(globalThis.domloaderLine = domloader.open(${BINDING}, () => {}))`))) throw new Error('it is being left');
  }

  /** Covers the frames that have a process of their own too: a press may send them a message. @param {Frame} frame */
  async raiseBackstop({ id, session }) {
    await this.#check.cover(session);
    const { targetInfos = [] } = await session.send('Target.getTargets', { filter: [{ type: 'iframe' }] }).catch(() => ({}));
    for (const { targetId, parentFrameId } of targetInfos) {
      const own = parentFrameId === id && (await this.#sessionOf(targetId));
      if (own) await this.#check.cover((await this.#attend(own)).session);
    }
    return true;
  }

  /** The word of the agent that is running, which is the latest. With none, a request is the next document's own. @param {string} request */
  async #judge(request) {
    const agent = [...this.#agents.values()].at(-1);
    const asked = agent?.frame.session.send('Runtime.evaluate', { expression: `domloader.judge(${request})`, contextId: agent.contextId, awaitPromise: true });
    return (await asked?.catch(() => null))?.result.value ?? 0;
  }

  /** @param {Frame} frame @param {boolean} hasSource @param {Line} line @returns {Promise<Frame | null>} */
  async pointedFrame(frame, hasSource, line) {
    const { session } = frame;
    const contextId = [...this.#agents.values()].find((agent) => agent.frame === frame)?.contextId;
    const { result } = await session.send('Runtime.evaluate', { expression: 'domloader.pointedAt()', contextId });
    for (; line.isOpen; await sleep(20)) {
      const { node } = await session.send('DOM.describeNode', { objectId: result.objectId });
      if (!node.frameId) return null;
      const owner = { frame, backendNodeId: node.backendNodeId };
      if (node.contentDocument && !(hasSource && node.contentDocument.documentURL === 'about:blank')) return { id: node.frameId, session, owner };
      const own = node.contentDocument ? null : await this.#sessionOf(node.frameId);
      if (own) return { ...(await this.#attend(own)), owner };
    }
    return null;
  }

  /** A session for a frame that has a process of its own. @param {string} id @returns {Promise<Session | null>} */
  async #sessionOf(id) {
    if (this.#page.createCDPSession) {
      const connection = /** @type {any} */ (this.main.session).connection();
      return connection.createSession({ targetId: id }).catch(() => null);
    }
    for (const frame of this.#page.frames().slice(1)) {
      const session = await this.#page.context().newCDPSession(frame).catch(() => null);
      if ((await session?.send('Page.getFrameTree'))?.frameTree.frame.id === id) return session;
      await session?.detach();
    }
    return null;
  }

  /** @param {Frame} frame @param {{ x: number, y: number, click: boolean }} at */
  async point(frame, { x, y, click }) {
    // A box is given relative to the top frame of its session, so one per session is enough.
    for (let owner = frame.owner, last; owner; last = owner.frame.session, owner = owner.frame.owner) {
      if (owner.frame.session === last) continue;
      const { model } = await owner.frame.session.send('DOM.getBoxModel', { backendNodeId: owner.backendNodeId });
      [x, y] = [x + model.content[0], y + model.content[1]];
    }
    await (click ? this.#page.mouse.click(x, y) : this.#page.mouse.move(x, y));
    return true;
  }

  /** Chrome drops a session's scripts and bindings with it. Playwright first asks the page, which may be frozen. */
  async close() {
    const detached = Promise.allSettled(this.#sessions.map((session) => session.detach()));
    await Promise.race([detached, once(AbortSignal.timeout(DETACH_MS), 'abort')]);
  }
}
