// Passes messages between the agents of one tab and their journals. The extension and the npm package share it, and
// each supplies a `Browser`. What a message means is decided by the journal, in Rust.

/** @typedef {import('./engine.js').Journal} Journal */

/**
 * @template Frame
 * @typedef {object} Browser
 * @property {(frame: Frame, line: Line) => Promise<void>} connect Joins `line` to an agent in the frame's document.
 *   Rejects, with words for a person, if there can be none.
 * @property {(frame: Frame, hasSource: boolean) => Promise<Frame | null>} pointedFrame The frame that the agent in
 *   `frame` points at; null if it is gone. Rejects if it is out of reach.
 * @property {(frame: Frame, at: { x: number, y: number, click: boolean }) => Promise<boolean>} point
 * @property {(frame: Frame) => Promise<boolean>} raiseBackstop Checks requests at the network from now on, if it can.
 */

export const TIMEOUT_SECONDS = 60;
/** How long a frame may refuse scripts while it is between documents. */
export const BETWEEN_DOCUMENTS_MS = 2000;
const HEARTBEAT_MS = 100;
/** For the agents' last views, once they have been told to stop. */
const LAST_WORDS_MS = 1000;

/** @param {number} ms @returns {Promise<void>} */
export const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

/** @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error));

/** The connection to one document's agent. A `Browser` sets `post` and `hangUp`, and calls `hear` and `close`. */
export class Line {
  /** @type {(json: string) => void} */
  post = () => {};
  hangUp = () => {};
  isOpen = true;
  /** @type {string[]} */
  #inbox = [];
  #wake = () => {};

  /** @param {string} json */
  hear(json) {
    this.#inbox.push(json);
    this.#wake();
  }

  close() {
    if (this.isOpen) this.hangUp();
    this.isOpen = false;
    this.#wake();
  }

  /** @param {unknown} message */
  tell(message) {
    if (this.isOpen) this.post(JSON.stringify(message));
  }

  /** The next message; none once the line is closed and all are read. */
  async next() {
    while (this.isOpen && !this.#inbox.length) await new Promise((wake) => (this.#wake = () => wake(null)));
    return this.#inbox.shift();
  }
}

/** @template Frame */
export class Conductor {
  /** Time does not count while the tab is hidden, since the agent waits then. */
  elapsedMs = 0;
  isHidden = false;
  /** The main frame's first. Each waits for the one after it. @type {Line[]} */
  #lines = [];
  #isStopping = false;
  #page = { url: '', status: 200 };
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #lastWords;
  #cutOff = () => {};
  /** Settles once a stopped run has had its last words. A frozen page answers nothing that the browser asks of it. @type {Promise<null>} */
  #isCutOff = new Promise((done) => (this.#cutOff = () => done(null)));
  #browser;
  #journal;

  /** @param {Browser<Frame>} browser @param {Journal} journal */
  constructor(browser, journal) {
    this.#browser = browser;
    this.#journal = journal;
  }

  /** @param {Frame} main @param {string} asked The URL that was asked for. @param {number} timeoutMs @param {() => void} [onBeat] */
  async run(main, asked, timeoutMs, onBeat) {
    let last = performance.now();
    const count = () => {
      const now = performance.now();
      if (!this.isHidden) this.elapsedMs += now - last;
      last = now;
    };
    const heartbeat = setInterval(() => {
      count();
      if (this.elapsedMs > timeoutMs) this.stop('timeout', 'the time limit came before the page was finished');
      this.#lines.at(-1)?.tell('nudge');
      onBeat?.();
    }, HEARTBEAT_MS);
    try {
      await this.#runFrame(main, this.#journal);
    } finally {
      clearInterval(heartbeat);
      clearTimeout(this.#lastWords);
      count();
    }
    return this.#journal.finish(asked, this.#page.url, this.#page.status);
  }

  /** @returns {{ step: string | null, rows: number, pages: number }} */
  progress() {
    return JSON.parse(this.#journal.progress());
  }

  /** Ends the run, keeping what was gathered. @param {'stopped' | 'timeout'} reason @param {string} detail */
  stop(reason, detail) {
    if (this.#isStopping || !this.#lines.length) return;
    this.#isStopping = true;
    this.#journal.fallShort(reason, detail);
    this.#lines.at(-1)?.tell('stop');
    this.#lastWords = setTimeout(() => {
      for (const line of this.#lines) line.close();
      this.#cutOff();
    }, LAST_WORDS_MS);
  }

  /** @param {Frame} frame @param {Journal} journal */
  async #runFrame(frame, journal) {
    for (let goesOn = true; goesOn && !this.#isStopping; ) {
      const line = new Line();
      this.#lines.push(line);
      this.#browser.connect(frame, line).catch((error) => {
        if (line.isOpen) journal.fallShort('load_failed', causeOf(error));
        line.close();
      });
      try {
        goesOn = await this.#runDocument(frame, journal, line);
      } finally {
        this.#lines.pop()?.close();
      }
    }
  }

  /** Says whether another document takes over. @param {Frame} frame @param {Journal} journal @param {Line} line */
  async #runDocument(frame, journal, line) {
    const hello = await line.next();
    if (!hello || this.#isStopping) return false;
    const { url, status } = JSON.parse(hello);
    if (journal === this.#journal && !journal.isPaging()) this.#page = { url, status };
    let hasBegun = false;
    for (let step = JSON.parse(journal.arrive(url, status)); !step.finish; hasBegun = true) {
      if (this.#isStopping && step.tell?.go) return false;
      const reply = step.ask ? await this.#answer(frame, journal, step.ask) : step.tell;
      if (reply) line.tell(this.#isStopping ? 'stop' : reply);
      const json = await this.#nextMessage(line);
      if (json) {
        step = JSON.parse(journal.record(json));
        continue;
      }
      // Wherever a person has taken the tab, they did not ask for a run there.
      const isExpected = journal.isLeaving() || !hasBegun;
      if (!isExpected) journal.fallShort('load_failed', 'the page was left before it was finished');
      return isExpected;
    }
    return false;
  }

  /** @param {Line} line */
  async #nextMessage(line) {
    for (;;) {
      const json = await line.next();
      if (json !== 'hidden' && json !== 'shown') return json;
      this.isHidden = json === 'hidden';
    }
  }

  /** @param {Frame} frame @param {Journal} journal @param {any} question */
  async #answer(frame, journal, question) {
    const answer = { yes: false, work: [], frame: 0 };
    if (question === 'backstop') answer.yes = Boolean(await Promise.race([this.#browser.raiseBackstop(frame).catch(() => false), this.#isCutOff]));
    if (question.point) answer.yes = Boolean(await Promise.race([this.#browser.point(frame, question.point).catch(() => false), this.#isCutOff]));
    const inner = question.frame && journal.forFrame(question.frame.mission);
    if (!inner) return { answer };
    try {
      const pointed = await Promise.race([this.#browser.pointedFrame(frame, question.frame.has_source), this.#isCutOff]);
      if (pointed !== null) await this.#runFrame(pointed, inner);
    } catch (error) {
      inner.fallShort('load_failed', causeOf(error));
    }
    return JSON.parse(journal.addFrame(inner)).tell;
  }
}
