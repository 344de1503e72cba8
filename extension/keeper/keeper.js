// The keeper, an offscreen document: it holds each tab's run and result, so that they outlast the popup, the page's
// documents and the service worker. It closes itself when it holds nothing.
import { call, isOurs, serve } from '../calls.js';
import { causeOf, documentEvent } from '../conductor.js';
import { Recipe } from '../engine.js';
import { engineIsLoaded, recipeOf, saveRecipe } from '../store.js';
import { KINDS, TEACHABLE, namesOf } from '../words.js';
import { Session, engineSessionFor } from './session.js';
import { expectedPorts, newName } from './tab.js';

const IDLE_MS = 60_000;

/** @type {Map<number, Session>} */
const sessions = new Map();
/** Open popups, each with the tab that it shows. @type {Map<chrome.runtime.Port, number>} */
const watchers = new Map();
let openPorts = 0;
let lastUse = performance.now();

/** @param {number} tabId */
function announce(tabId) {
  for (const [port, watched] of watchers) if (watched === tabId) port.postMessage(sessions.get(tabId)?.state ?? null);
}

/** @param {number} tabId */
function forget(tabId) {
  sessions.get(tabId)?.discard();
  sessions.delete(tabId);
}

/** @param {chrome.runtime.Port} port */
function hold(port) {
  openPorts++;
  port.onDisconnect.addListener(() => (void chrome.runtime.lastError, openPorts--, watchers.delete(port), (lastUse = performance.now())));
}

/** Stores what a person teaches on a page of `domain`. @param {chrome.runtime.Port} port @param {string} domain */
function learn(port, domain) {
  hold(port);
  port.onMessage.addListener(({ url, kind, target }) => {
    try {
      const now = new Date().toISOString();
      const recipe = recipeOf(domain) ?? Recipe.empty(domain, now);
      recipe.teach(url, kind, JSON.stringify(target), now);
      saveRecipe(recipe);
      port.postMessage(`Learned. Runs on ${domain} will take it for “${KINDS[kind].name}”.`);
    } catch (error) {
      port.postMessage(`It could not be stored: ${causeOf(error)}`);
    }
  });
}

/** The message with which a run at `url` would start. @param {string} url */
async function startFor(url) {
  await engineIsLoaded;
  const session = engineSessionFor(url);
  const commands = JSON.parse(session.handle(0, JSON.stringify(documentEvent(0, { url, status: 200 }))));
  session.free();
  return commands.at(-1).tell[1].start;
}

serve('keeper', {
  forget,

  /** @param {number} formerId @param {number} tabId */
  renumber(formerId, tabId) {
    const session = sessions.get(formerId);
    sessions.delete(formerId);
    if (session) sessions.set(tabId, session);
  },

  /** @param {number} tabId @param {string} url */
  rehearse: async (tabId, url) => call('worker', 'rehearse', tabId, JSON.stringify(await startFor(url))),

  /** Starts a run, or stops the one under way. @param {number} tabId @param {string} url */
  async toggle(tabId, url) {
    await engineIsLoaded;
    if (sessions.get(tabId)?.isRunning) return sessions.get(tabId)?.stop();
    forget(tabId);
    sessions.set(tabId, new Session(tabId, url, () => announce(tabId)));
    announce(tabId);
  },

  /** @param {number} tabId @param {'html' | 'markdown' | 'csv'} content */
  file: (tabId, content) => sessions.get(tabId)?.file(content),

  /** @param {number} tabId @param {string} url @param {'explain' | 'teach'} mode */
  async inspect(tabId, url, mode) {
    const start = await startFor(url);
    const name = newName();
    if (mode === 'teach') expectedPorts.set(name, (port) => learn(port, Recipe.domainOf(url)));
    await call('worker', 'inspect', tabId, mode, start, namesOf(mode === 'teach' ? TEACHABLE : Object.keys(KINDS)), name);
  },
});

chrome.runtime.onConnect.addListener((port) => {
  const expecting = expectedPorts.get(port.name);
  expectedPorts.delete(port.name);
  if (expecting) return expecting(port);
  if (!isOurs(port.sender)) return port.disconnect();
  hold(port);
  watchers.set(port, Number(port.name));
  announce(Number(port.name));
});

setInterval(() => sessions.size || openPorts || performance.now() - lastUse < IDLE_MS || close(), IDLE_MS);
