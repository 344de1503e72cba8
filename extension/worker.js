// The service worker: the only part that may inject scripts or set the badge. It holds no state, so Chrome may put it
// to sleep at any time; runs live in the keeper.
import { call, serve } from './calls.js';
import { sleep } from './conductor.js';

/** @typedef {chrome.scripting.InjectionTarget} Target */

const RELOAD_MS = 20_000;
const NO_FALLBACK = 'this page forbids WebAssembly; install binaryen, then run “domloader extension” again';

/** Chrome hands a gesture that is under way on to the page, which would then count as touched. A timer leaves it behind. */
const afterGesture = () => sleep(0);

/** @template {any[]} A @template R @param {Target} target @param {(...args: A) => R} func @param {A} args */
const evaluate = (target, func, ...args) => afterGesture().then(() => chrome.scripting.executeScript({ target, func, args, injectImmediately: true }));

/** @param {Target} target @param {string[]} files @param {'ISOLATED' | 'MAIN'} [world] */
const inject = (target, files, world = 'ISOLATED') => afterGesture().then(() => chrome.scripting.executeScript({ target, files, world, injectImmediately: true }));

const canRun = () => (Object.hasOwn(globalThis, 'domloader') ? domloader.canRun() : null);

/** The document that a frame holds now, and whether its agent can run; null if it has none. @param {number} tabId @param {number} frameId */
async function probe(tabId, frameId) {
  const [{ documentId, result }] = await evaluate({ tabId, frameIds: [frameId] }, canRun);
  return { target: { tabId, documentIds: [documentId] }, result };
}

/** Gives a document an agent, which does nothing yet. @param {Awaited<ReturnType<typeof probe>>} probed @param {boolean} tracks */
async function equip({ target, result }, tracks) {
  await Promise.all([tracks && inject(target, ['page/tracker.js'], 'MAIN'), result === null && inject(target, ['page/agent.js', 'page/shell.js'])]);
  if (!result && !(await evaluate(target, canRun))[0].result) {
    await inject(target, ['page/fallback.js']).catch((error) => Promise.reject(/load file/.test(error.message) ? new Error(NO_FALLBACK) : error));
  }
  return target;
}

/** Runs in the page, and opens a port to the keeper. @param {string} name */
function dial(name) {
  if (domloader.dialled === name) return;
  /** @type {chrome.runtime.Port | undefined} */
  let port;
  /** A port refuses more than 64 MiB at once. @param {string} json */
  const send = (json, size = 1 << 22) => {
    port ??= chrome.runtime.connect({ name });
    for (let at = 0; at < json.length; ) {
      const end = at + size + Number((json.codePointAt(at + size - 1) ?? 0) > 0xffff);
      port.postMessage([json.slice(at, end), end >= json.length]);
      at = end;
    }
  };
  const line = domloader.open(send, () => port?.disconnect());
  if (!line) return;
  domloader.dialled = name;
  port?.onMessage.addListener(line.receive);
  port?.onDisconnect.addListener(() => (void chrome.runtime.lastError, line.hangUp()));
}

/** Runs in every frame. Says whether its parent has called it by this name. @param {string} name @param {boolean} hasSource */
function answersTo(name, hasSource) {
  if (!Object.hasOwn(globalThis, 'domloaderCall')) {
    const call = (globalThis.domloaderCall = { heard: '' });
    addEventListener('message', (event) => {
      if (event.source !== parent || typeof event.data !== 'string' || !event.data.startsWith('domloader:')) return;
      call.heard = event.data;
      event.stopImmediatePropagation();
    }, true);
  }
  return domloaderCall?.heard === name && !(hasSource && location.href === 'about:blank');
}

/**
 * Runs in the page. Says whether a reload would lose nothing and is worth it: nobody has pressed or typed there, it has
 * scripts, and it is in the cache, as neither a form's answer nor a page that may be shown only once is.
 */
async function mayReload() {
  if (navigator.userActivation.hasBeenActive || !document.scripts.length) return false;
  const cached = await fetch(location.href, { cache: 'only-if-cached', mode: 'same-origin' }).catch(() => null);
  return Boolean(cached?.ok && !cached.redirected);
}

const hasKeeper = async () => (await chrome.runtime.getContexts({ contextTypes: ['OFFSCREEN_DOCUMENT'] })).length > 0;

async function wakeKeeper() {
  const justification = 'Holds a run and its result while the popup is closed and the service worker sleeps.';
  await navigator.locks.request('keeper', async () => {
    if (!(await hasKeeper())) await chrome.offscreen.createDocument({ url: 'keeper/keeper.html', reasons: ['BLOBS'], justification });
  });
}

/** @param {string} origin */
const mayAccess = (origin) => chrome.permissions.contains({ origins: [`${origin}/*`] }).catch(() => false);

/** @param {number} tabId */
const stopTracking = (tabId) => chrome.scripting.unregisterContentScripts({ ids: [`tab-${tabId}`] }).catch(() => {});

serve('worker', {
  wakeKeeper,
  mayAccess,
  stopTracking,

  /** Done while the popup opens, so that its button acts at once. @param {number} tabId */
  prepare: async (tabId) => void (await equip(await probe(tabId, 0), false)),

  /** Has the agent judge a small page once, pressing nothing, so that its code is compiled. @param {number} tabId @param {string} start */
  async rehearse(tabId, start) {
    const look = (/** @type {string} */ start) => {
      if (!domloader.isRunning() && document.getElementsByTagName('*').length < 5000) domloader.awaken().exports.explain(JSON.parse(start));
    };
    await evaluate({ tabId }, look, start);
  },

  /** The keeper asks until it has its port, so calls may overlap. @param {number} tabId @param {number} frameId @param {string} name */
  async connect(tabId, frameId, name) {
    const probed = await probe(tabId, frameId);
    const join = async (/** @type {Lock | null} */ lock) => void (lock && (await evaluate(await equip(probed, true), dial, name)));
    await navigator.locks.request(`${name} ${probed.target.documentIds}`, { ifAvailable: true }, join);
  },

  /** Has the tracker come before the scripts of the run's further pages. Says whether it may. @param {number} tabId @param {string} origin */
  async trackFromStart(tabId, origin) {
    if (!(await mayAccess(origin))) return false;
    await stopTracking(tabId);
    await chrome.scripting.registerContentScripts([
      { id: `tab-${tabId}`, matches: [`${origin}/*`], js: ['page/tracker.js'], world: 'MAIN', runAt: 'document_start', allFrames: true, persistAcrossSessions: false },
    ]);
    return true;
  },

  /** Reloads a tab if that loses nothing, so that the tracker comes before its scripts. @param {number} tabId */
  async startAfresh(tabId) {
    const [{ documentId, result }] = await evaluate({ tabId }, mayReload);
    if (!result) return;
    await chrome.tabs.reload(tabId);
    const isOld = async () => (await probe(tabId, 0).catch(() => null))?.target.documentIds[0] === documentId;
    for (const end = performance.now() + RELOAD_MS; performance.now() < end && (await isOld()); ) await sleep(10);
  },

  /** The origins of the pointed frame's source and of its parent; null if it is gone. @param {number} tabId @param {number} frameId */
  async describeFrame(tabId, frameId) {
    const describe = () => {
      const frame = /** @type {HTMLIFrameElement | null} */ (domloader.pointedAt());
      return frame?.isConnected ? { source: frame.contentDocument?.URL === 'about:blank' || !frame.contentDocument ? URL.parse(frame.src)?.origin : origin, parent: origin } : null;
    };
    return (await evaluate({ tabId, frameIds: [frameId] }, describe))[0].result;
  },

  /**
   * Chrome does not say which frame an element holds, so the parent calls into it, and every frame is asked.
   * @param {number} tabId @param {number} frameId @param {string} name @param {boolean} hasSource
   */
  async findFrame(tabId, frameId, name, hasSource) {
    const ask = () => evaluate({ tabId, allFrames: true }, answersTo, name, hasSource);
    await ask();
    const callOut = (/** @type {string} */ name) => /** @type {HTMLIFrameElement} */ (domloader.pointedAt()).contentWindow?.postMessage(name, '*');
    await evaluate({ tabId, frameIds: [frameId] }, callOut, name);
    return (await ask()).find(({ result }) => result)?.frameId;
  },

  /** @param {number} tabId @param {'explain' | 'teach'} mode @param {object} start @param {Record<string, string>} kinds @param {string} name */
  async inspect(tabId, mode, start, kinds, name) {
    const target = await equip(await probe(tabId, 0), true);
    await inject(target, ['page/inspect.js']);
    // As text, because Chrome would reorder the keys and drop the nulls.
    const begin = (/** @type {'explain' | 'teach'} */ mode, /** @type {string} */ json) => {
      const [start, kinds, name] = JSON.parse(json);
      if (!domloader.isRunning()) domloader[mode]?.(start, kinds, name);
    };
    await evaluate(target, begin, mode, JSON.stringify([start, kinds, name]));
  },

  /** @param {number} tabId @param {{ text: string, color: string, title: string }} badge */
  showBadge: (tabId, { text, color, title }) =>
    Promise.all([
      chrome.action.setBadgeText({ tabId, text }),
      chrome.action.setBadgeBackgroundColor({ tabId, color }),
      chrome.action.setBadgeTextColor({ tabId, color: '#fff' }),
      chrome.action.setTitle({ tabId, title }),
    ]),
});

chrome.commands.onCommand.addListener(async (_, tab) => {
  if (!tab?.url?.startsWith('http')) return;
  await wakeKeeper();
  await call('keeper', 'toggle', tab.id, tab.url);
});

chrome.tabs.onRemoved.addListener(async (tabId) => (await hasKeeper()) && call('keeper', 'forget', tabId));
// A tab that Chrome discards to save memory may get another id, and is then never reported as removed under its old one.
chrome.tabs.onReplaced.addListener(async (tabId, formerId) => (await hasKeeper()) && call('keeper', 'renumber', formerId, tabId));
