// One run in one tab, and then its result.
import { call } from '../calls.js';
import { Conductor, causeOf } from '../conductor.js';
import { Recipe, Session as EngineSession, skipOf } from '../engine.js';
import { limits, recipeOf, skipped } from '../store.js';
import { Tab } from './tab.js';

/**
 * @typedef {object} State What the popup shows.
 * @property {'running' | 'hidden' | 'complete' | 'partial' | 'failed'} phase
 * @property {number} rows
 * @property {number} pages
 * @property {number} elapsedMs
 * @property {string | null} [step]
 * @property {string} [title]
 * @property {string} [final_url]
 * @property {string} [stop_reason]
 * @property {string | null} [detail]
 * @property {{ method: string, url: string, control: string }[]} [refused]
 * @property {string[]} [wanted] Origins with which the run would have done better.
 */

const BADGES = {
  running: { text: '…', color: '#3556d8', title: 'domloader is loading this page' },
  hidden: { text: '‖', color: '#596175', title: 'domloader is waiting for this tab to be shown' },
  complete: { text: '✓', color: '#13824a', title: 'domloader has the whole page' },
  partial: { text: '!', color: '#a85b00', title: 'domloader has part of the page' },
  failed: { text: '×', color: '#c0302b', title: 'domloader could not read this page' },
};

/** The engine's session under the person's options, and their recipe for the site. @param {string} url */
export function engineSessionFor(url) {
  const tuning = { ...limits(), skip: JSON.parse(skipOf(skipped().join())) };
  return new EngineSession(JSON.stringify(tuning), recipeOf(Recipe.domainOf(url))?.planFor(url), false, '{}', limits().timeout * 1000);
}

export class Session {
  /** @type {State} */
  state = { phase: 'running', rows: 0, pages: 1, elapsedMs: 0 };
  /** @type {import('../engine.js').Page | undefined} */
  #page;
  /** @type {Map<string, string>} */
  #files = new Map();
  /** @type {Conductor<number> | undefined} */
  #conductor;
  #badge = '';
  #isStopped = false;
  #tab;
  #onChange;

  /** Starts the run. @param {number} tabId @param {string} url @param {() => void} onChange */
  constructor(tabId, url, onChange) {
    this.#tab = new Tab(tabId, new URL(url).origin);
    this.#onChange = onChange;
    this.#run(url).catch((error) => this.#show({ ...this.state, phase: 'failed', detail: causeOf(error) }));
  }

  get isRunning() {
    return this.state.phase === 'running' || this.state.phase === 'hidden';
  }

  /** @param {string} url */
  async #run(url) {
    const { id, origin, lacking } = this.#tab;
    const conductor = (this.#conductor = new Conductor(this.#tab, engineSessionFor(url)));
    const report = () => {
      const { isHidden, ...progress } = conductor.progress();
      this.#show({ phase: isHidden ? 'hidden' : 'running', ...progress });
    };
    const began = performance.now();
    const isTracked = await call('worker', 'trackFromStart', id, origin).catch(() => false);
    if (isTracked) await call('worker', 'startAfresh', id).catch(() => {});
    const reloadMs = performance.now() - began;
    const running = conductor.run(0, url, limits().timeout * 1000, report);
    if (this.#isStopped) this.stop();
    const { page, elapsedMs } = await running.finally(() => call('worker', 'stopTracking', id).catch(() => {}));
    this.#page = page;
    const summary = JSON.parse(page.summary());
    if (this.#tab.documents > 1 && summary.pages > 1 && !isTracked) lacking.add(origin);
    const phase = summary.complete ? 'complete' : summary.has_document ? 'partial' : 'failed';
    this.#show({ ...summary, phase, elapsedMs: elapsedMs + reloadMs, wanted: [...lacking] });
  }

  /** @param {State} state */
  #show(state) {
    this.state = state;
    this.#onChange();
    // Chrome clears a tab's badge with each new document.
    const badge = `${state.phase} ${state.pages} ${this.#tab.documents}`;
    if (badge === this.#badge) return;
    this.#badge = badge;
    const pages = state.phase === 'running' && state.pages > 1 ? { text: String(state.pages) } : {};
    call('worker', 'showBadge', this.#tab.id, { ...BADGES[state.phase], ...pages }).catch(() => {});
  }

  stop() {
    this.#isStopped = true;
    this.#conductor?.stop('you stopped it');
  }

  /** The address of the result in this form, for as long as the session lasts. @param {'html' | 'markdown' | 'csv'} content */
  file(content) {
    const type = `text/${content};charset=utf-8`;
    const text = () => JSON.parse(this.#page?.extract(content, '{}') ?? '{}').html ?? '';
    if (!this.#files.has(content)) this.#files.set(content, URL.createObjectURL(new Blob([text()], { type })));
    return this.#files.get(content);
  }

  discard() {
    this.#onChange = () => {};
    this.stop();
    this.#page?.free();
    this.#files.forEach((url) => URL.revokeObjectURL(url));
  }
}
