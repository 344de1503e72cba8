// Drives the engine's session in one tab: tells it what the agents say, and carries out its commands. The extension and
// the npm package share it, and each supplies a `Browser`. Frames, the deadline and stopping are decided in Rust.
import { Session } from './engine.js';

/**
 * @template Frame
 * @typedef {object} Browser
 * @property {(frame: Frame, line: Line) => Promise<void>} connect Joins `line` to an agent in the frame's document.
 *   Rejects, with words for a person, if there can be none.
 * @property {(frame: Frame, hasSource: boolean, line: Line) => Promise<Frame | null>} pointedFrame The frame that the
 *   agent in `frame` points at; null if it is gone, or once `line` has closed. Rejects if it is out of reach.
 * @property {(frame: Frame, at: { x: number, y: number, click: boolean }) => Promise<boolean>} point
 * @property {(frame: Frame) => Promise<boolean>} raiseBackstop Checks requests at the network from now on, if it can.
 */

export const TIMEOUT_SECONDS = 60;
/** How long a frame may refuse scripts while it is between documents. */
export const BETWEEN_DOCUMENTS_MS = 2000;

/** @param {number} ms @returns {Promise<void>} */
export const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

/** @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error));

/** The session's event for a document that has an agent. @param {number} depth @param {{ url: string, status: number }} hello */
export const documentEvent = (depth, { url, status }) => ({ frame: [depth, { document: { url, status, is_shown: true } }] });

/** The connection to one document's agent. A `Browser` sets `post` and `hangUp`, and calls `hear` and `close`. */
export class Line {
  /** @type {(json: string) => void} */
  post = () => {};
  hangUp = () => {};
  /** @type {(json: string) => void} */
  hear = () => {};
  onClose = () => {};
  isOpen = true;

  close() {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.hear = () => {};
    this.hangUp();
    this.onClose();
  }

  /** @param {unknown} message */
  tell(message) {
    if (this.isOpen) this.post(JSON.stringify(message));
  }
}

/** @template Frame */
export class Conductor {
  /** The session's frames, by depth. Empty unless the run is under way. @type {{ frame: Frame, line: Line }[]} */
  #frames = [];
  #began = 0;
  /** @type {(error?: unknown) => void} */
  #end = () => {};
  #browser;
  #session;

  /** @param {Browser<Frame>} browser @param {Session} session */
  constructor(browser, session) {
    this.#browser = browser;
    this.#session = session;
  }

  /** @param {Frame} main @param {string} asked The URL that was asked for. @param {number} timeoutMs @param {() => void} [onBeat] */
  async run(main, asked, timeoutMs, onBeat) {
    this.#began = performance.now();
    const heartbeat = setInterval(() => {
      this.#step((now) => this.#session.tick(now, timeoutMs));
      onBeat?.();
    }, Session.heartbeatMs());
    await new Promise((done, fail) => {
      this.#end = (error) => (clearInterval(heartbeat), error ? fail(error) : done(null), this.#leave(0));
      this.#connect(0, main);
    });
    return { elapsedMs: this.progress().elapsedMs, page: this.#session.finish(asked) };
  }

  /** @returns {{ step: string | null, rows: number, pages: number, elapsedMs: number, isHidden: boolean }} */
  progress() {
    return JSON.parse(this.#session.progress());
  }

  /** Ends the run, keeping what was gathered. @param {string} detail */
  stop(detail) {
    this.#send({ stop: ['stopped', detail] });
  }

  /** @param {object} event */
  #send(event) {
    this.#step((now) => this.#session.handle(now, JSON.stringify(event)));
  }

  /** Calls the session, and carries out the commands that it returns. @param {(now: number) => string} call */
  #step(call) {
    if (!this.#frames.length) return;
    try {
      for (const command of JSON.parse(call(performance.now() - this.#began))) this.#execute(command);
    } catch (error) {
      this.#end(error);
    }
  }

  /** @param {any} command */
  #execute(command) {
    if (command === 'finish') this.#end();
    else if (command.tell) this.#frames[command.tell[0]].line.tell(command.tell[1]);
    else if (command.answer) this.#answer(command.answer[0], command.answer[1]).catch(this.#end);
    else if (command.enter) this.#enter(command.enter.has_source);
    else if (command.connect !== undefined) this.#connect(command.connect, this.#frames[command.connect].frame);
    else if (command.leave !== undefined) this.#leave(command.leave);
  }

  /** @param {number} depth */
  #leave(depth) {
    for (const { line } of this.#frames.splice(depth).reverse()) line.close();
  }

  /** Gives the frame at this depth a new line. What becomes of an earlier one is no longer reported. @param {number} depth @param {Frame} frame */
  #open(depth, frame) {
    this.#leave(depth);
    const line = new Line();
    this.#frames.push({ frame, line });
    const report = (/** @type {unknown} */ event) => void (this.#frames[depth]?.line === line && this.#send({ frame: [depth, event] }));
    return { line, report, fail: (/** @type {unknown} */ error) => report({ unreachable: causeOf(error) }) };
  }

  /** @param {number} depth @param {Frame} frame */
  #connect(depth, frame) {
    const { line, report, fail } = this.#open(depth, frame);
    line.onClose = () => report('disconnected');
    // The first message on a line describes its document.
    line.hear = (hello) => {
      line.hear = (json) => this.#hear(depth, json);
      this.#send(documentEvent(depth, JSON.parse(hello)));
    };
    this.#browser.connect(frame, line).catch(fail);
  }

  /** @param {number} depth @param {string} json */
  #hear(depth, json) {
    if (json === 'hidden' || json === 'shown') this.#send({ hidden: json === 'hidden' });
    else this.#step((now) => this.#session.hear(now, depth, json));
  }

  /** @param {boolean} hasSource */
  #enter(hasSource) {
    const depth = this.#frames.length;
    const parent = this.#frames[depth - 1].frame;
    // This line has no agent. It holds the frame's place, and closes if the session gives up on the frame.
    const { line, report, fail } = this.#open(depth, parent);
    this.#browser.pointedFrame(parent, hasSource, line).then((frame) => (frame !== null && line.isOpen ? this.#connect(depth, frame) : report('removed')), fail);
  }

  /** @param {number} depth @param {any} question */
  async #answer(depth, question) {
    const { frame, line } = this.#frames[depth];
    let yes = false;
    if (question === 'backstop') yes = await this.#browser.raiseBackstop(frame).catch(() => false);
    if (question.point) yes = await this.#browser.point(frame, question.point).catch(() => false);
    line.tell({ answer: { yes, work: [], frame: 0 } });
  }
}
