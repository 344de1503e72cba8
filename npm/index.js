// The npm package's one call. `scripts/pack` puts the engine, the conductor and the page's scripts beside this file.
import { readFileSync } from 'node:fs';
import { Conductor } from './conductor.js';
import { Journal, Recipe, defaultTuning, initSync } from './engine.js';
import { DevToolsTab } from './tab.js';

const TIMEOUT_SECONDS = 60;

initSync({ module: readFileSync(new URL('engine_bg.wasm', import.meta.url)) });

/** @param {any} page @param {import('./index.js').Options} [options] @returns {Promise<import('./index.js').Result>} */
export async function loadWholePage(page, { url, content = 'html', timeout = TIMEOUT_SECONDS, signal, recipe, limits } = {}) {
  if (!['html', 'clean', 'markdown'].includes(content)) throw new TypeError('content must be html, clean or markdown');
  if (!(timeout > 0)) throw new TypeError('timeout must be a number of seconds above 0');
  const defaults = JSON.parse(defaultTuning());
  const unknown = Object.keys(limits ?? {}).find((name) => !(name in defaults));
  if (unknown) throw new TypeError(`there is no limit named ${unknown}`);
  signal?.throwIfAborted();

  const started = performance.now();
  const plan = recipe && Recipe.parse(recipe).planFor(url ?? page.url());
  const journal = new Journal(JSON.stringify({ ...defaults, ...limits }), plan, true);
  const tab = await DevToolsTab.open(page);
  const conductor = new Conductor(tab, journal);
  const stopIfAborted = () => signal?.aborted && conductor.stop('stopped', 'the caller stopped it');
  try {
    if (url) await tab.go(url, timeout * 1000);
    const gathered = await conductor.run(tab.main, timeout * 1000 - (performance.now() - started), stopIfAborted);
    const { has_document: hasDocument, ...summary } = JSON.parse(gathered.summary());
    const html = gathered.render(content);
    gathered.free();
    if (!hasDocument) throw new Error(`domloader could not read the page: ${summary.detail}`);
    return { ...summary, html, elapsed_ms: Math.round(performance.now() - started) };
  } finally {
    await tab.close();
  }
}
