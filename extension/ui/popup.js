// The popup shows the keeper's state for the current tab, and holds none of its own.
import { call } from '../calls.js';
import { causeOf } from '../conductor.js';
import { KINDS, asSentence } from '../words.js';
import { byId, download, setText } from './dom.js';

/** @typedef {import('../keeper/session.js').State} State */

const HEADLINES = { hidden: 'Waiting for the tab', complete: 'Complete', partial: 'Partial', failed: 'Nothing was gathered' };
const COPIED_MS = 1500;

const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const site = URL.parse(tab.url ?? '');
/** @type {State | null} */
let state = null;

/** @param {string[]} origins */
const accessTo = (origins) => ({ origins: origins.map((origin) => `${origin}/*`) });

/** @param {State} state */
function detailOf({ phase, detail, stop_reason: reason = '', title, final_url: url }) {
  if (phase === 'running') return 'Keep the tab in view. This popup may close.';
  if (phase === 'hidden') return 'The run goes on once the tab is in view again.';
  if (phase === 'complete') return `This is all of “${title || url}”.`;
  const isLimit = reason === 'timeout' || (reason.startsWith('max_') && reason !== 'max_memory');
  return asSentence(detail ?? '') + (isLimit ? ' Options has the limits.' : '');
}

/** Chrome's prompt closes the popup, so what was wanted may have been allowed since. @param {string[]} wanted */
async function offerAccess(wanted) {
  const hosts = wanted.map((origin) => new URL(origin).host).join(', ');
  const isOwn = wanted.every((origin) => origin === site?.origin);
  if (hosts) setText('access-reason', isOwn ? `With access to ${hosts}, its pages turn faster.` : `Allow access to ${hosts}, then load again.`);
  byId('access').hidden = !hosts || (await chrome.permissions.contains(accessTo(wanted)));
}

/** @param {NonNullable<State['refused']>} refused */
function showRefused(refused) {
  byId('refused').hidden = !refused.length;
  setText('refused-count', `${refused.length} kept from changing the site`);
  const row = (/** @type {string} */ textContent) => Object.assign(document.createElement('li'), { textContent });
  byId('refusals').replaceChildren(...refused.map(({ method, url, control }) => row(`${control}: ${method} ${url}`)));
}

/** @param {State | null} next */
function show(next) {
  const before = document.body.dataset.phase;
  state = next;
  document.body.dataset.phase = state?.phase ?? 'idle';
  document.body.dataset.reason = state?.stop_reason ?? '';
  if (!state) return;
  const { phase, step, rows, pages, elapsedMs, wanted = [], refused = [] } = state;
  const isRunning = phase === 'running' || phase === 'hidden';
  const hasResult = phase === 'complete' || phase === 'partial';
  setText('headline', phase === 'running' ? `${step ? KINDS[step].doing : 'Reading the page'}…` : HEADLINES[phase]);
  setText('detail', detailOf(state));
  setText('rows', rows.toLocaleString());
  setText('pages', pages.toLocaleString());
  setText('time', `${(elapsedMs / 1000).toFixed(1)} s`);
  setText('load-label', isRunning ? 'Stop' : 'Load again');
  offerAccess(wanted);
  showRefused(refused);
  byId('figures').hidden = phase === 'failed';
  byId('results').hidden = !hasResult;
  byId('load').classList.toggle('primary', phase === 'failed');
  byId('explain').disabled = byId('teach').disabled = isRunning;
  if (hasResult && before !== phase) byId('save-html').focus();
}

/** @param {string} headline @param {string} detail */
function showProblem(headline, detail) {
  document.body.dataset.phase = 'failed';
  setText('headline', headline);
  setText('detail', asSentence(detail));
}

/** @param {string} why */
function refuse(why) {
  showProblem('Not on this page', why);
  for (const id of ['load', 'explain', 'teach']) byId(id).disabled = true;
}

/** @param {string} id @param {() => Promise<unknown>} action */
const onClick = (id, action) => byId(id).addEventListener('click', () => action().catch((error) => showProblem('That did not work', causeOf(error))));

/** @param {'html' | 'markdown' | 'csv'} content @param {string} ending */
async function save(content, ending) {
  const name = (state?.title ?? '').replace(/[^\p{L}\p{N}\p{M}]+/gu, ' ').slice(0, 80).toWellFormed().trim() || site?.hostname;
  download(await call('keeper', 'file', tab.id, content), `${name}${state?.phase === 'partial' ? ' (partial)' : ''}.${ending}`);
}

async function copy() {
  const file = await fetch(await call('keeper', 'file', tab.id, 'markdown'));
  await navigator.clipboard.writeText(await file.text());
  setText('copy', 'Copied');
  setTimeout(() => setText('copy', 'Copy'), COPIED_MS);
}

const keeper = call('worker', 'wakeKeeper');
onClick('load', async () => (await keeper, call('keeper', 'toggle', tab.id, tab.url)));
onClick('save-html', () => save('html', 'html'));
onClick('save-markdown', () => save('markdown', 'md'));
onClick('save-csv', () => save('csv', 'csv'));
onClick('copy', copy);
onClick('options', () => chrome.runtime.openOptionsPage());
onClick('allow', async () => (byId('access').hidden = await chrome.permissions.request(accessTo(state?.wanted ?? []))));
for (const mode of ['explain', 'teach']) onClick(mode, async () => (await keeper, await call('keeper', 'inspect', tab.id, tab.url, mode), close()));

setText('site', site?.protocol.startsWith('http') ? site.host : '');
byId('load').focus();
chrome.commands.getAll().then((commands) => setText('shortcut', commands.find(({ name }) => name === 'load')?.shortcut ?? ''));

if (site?.protocol.startsWith('http')) {
  const prepared = call('worker', 'prepare', tab.id).then(() => null, causeOf);
  await keeper;
  chrome.runtime.connect({ name: String(tab.id) }).onMessage.addListener(show);
  const problem = await prepared;
  if (problem && !state) refuse(problem);
  else await call('keeper', 'rehearse', tab.id, tab.url).catch(() => {});
  document.body.dataset.prepared = '';
} else {
  refuse('domloader works on web pages, whose address starts with http or https');
}
