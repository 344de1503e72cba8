// The npm package's one call. `scripts/pack` puts the engine, the conductor and the page's scripts beside this file.
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { Conductor, TIMEOUT_SECONDS, causeOf } from './conductor.js';
import { Recipe, Session, checkExtract, defaultTuning, initSync, skipOf } from './engine.js';
import { DevToolsTab } from './tab.js';

/** A timer fires at once if it is set for longer. */
const LONGEST_MS = 2 ** 31 - 1;

initSync({ module: readFileSync(new URL('engine_bg.wasm', import.meta.url)) });

/** @param {any} page @param {import('./index.js').Options} [options] @returns {Promise<import('./index.js').Result>} */
export async function loadWholePage(page, { url, content = 'html', timeout = TIMEOUT_SECONDS, signal, recipe, limits, skip = [], main, select, drop, rows, list } = {}) {
  if (!['html', 'clean', 'markdown', 'csv'].includes(content)) throw new TypeError('content must be html, clean, markdown or csv');
  if (!(timeout > 0)) throw new TypeError('timeout must be a number of seconds above 0');
  const tuning = JSON.parse(defaultTuning());
  const { host_rate: rate, host_concurrency: concurrency, ...caps } = limits ?? {};
  if (!((rate ?? 0) >= 0)) throw new TypeError('host_rate must be a number of requests a second, or 0 for no limit');
  if (concurrency !== undefined && !(concurrency > 0 && concurrency === concurrency >>> 0)) throw new TypeError('host_concurrency must be a whole number above 0');
  for (const [name, value] of Object.entries(caps)) {
    if (typeof tuning[name] !== 'number' || name === 'skip') throw new TypeError(`there is no limit named ${name}`);
    tuning[name] = value ?? tuning[name];
    if (tuning[name] !== tuning[name] >>> 0) throw new TypeError(`${name} must be a whole number from 0 to ${2 ** 32 - 1}`);
  }
  try {
    tuning.skip = JSON.parse(skipOf([skip].flat().join()));
  } catch (error) {
    throw new TypeError(`skip: ${causeOf(error)}`, { cause: error });
  }
  const extract = JSON.stringify({ main, select, drop, rows, list });
  try {
    checkExtract(extract);
  } catch (error) {
    throw new TypeError(causeOf(error), { cause: error });
  }
  signal?.throwIfAborted();

  const started = performance.now();
  const plan = recipe ? Recipe.parse(recipe).planFor(url ?? page.url()) : undefined;
  const session = new Session(JSON.stringify(tuning), plan, true, JSON.stringify({ rate, concurrency }), timeout * 1000);
  const tab = new DevToolsTab(page);
  const conductor = new Conductor(tab, session);
  const stopIfAborted = () => signal?.aborted && conductor.stop('the caller stopped it');
  try {
    await inTime(tab.open(url), timeout, signal);
const { page: outcome } = await conductor.run(tab.main, url ?? page.url(), timeout * 1000 - (performance.now() - started), stopIfAborted);
    using gathered = outcome;
    const { has_document: hasDocument, ...summary } = JSON.parse(gathered.summary());
    if (!hasDocument) throw new Error(`domloader could not read the page: ${summary.detail}`);
    const { metadata, ...parts } = JSON.parse(gathered.extract(content, extract));
    return { ...metadata, ...summary, ...parts, elapsed_ms: Math.round(performance.now() - started) };
  } finally {
    await tab.close();
  }
}

/** Until the run begins there is nothing to keep, so its end is an error. @param {Promise<void>} opening @param {number} seconds @param {AbortSignal} [signal] */
async function inTime(opening, seconds, signal) {
  const opened = new AbortController();
  const late = async () => {
    await delay(Math.min(seconds * 1000, LONGEST_MS), null, { signal: AbortSignal.any([opened.signal, signal ?? opened.signal]) });
    throw new Error(`domloader could not read the page: it did not answer in ${seconds} s`);
  };
  await Promise.race([opening, late()]).finally(() => opened.abort());
}
