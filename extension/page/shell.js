// Holds the agent in a page's isolated world, for one host after another. It follows `agent.js`, which the build
// makes and which defines `domloaderAgent`. An element's id would pass for a global, hence `hasOwn`.
if (!Object.hasOwn(globalThis, 'domloader')) {
  /** @typedef {{ send: (json: string) => void, end: () => void }} Host */
  const built = globalThis.domloaderAgent;
  /** @type {Host | null} */
  let host = null;
  /** @type {WebAssembly.Module | undefined} */
  let module;
  /** @type {ReturnType<typeof built.connect> | undefined} */
  let agent;
  /** @type {{ glue: any, exports: any }} */
  let parts;
  /** Messages for the agent, held while the tab is hidden: it gets no frames then, so lists would seem to have ended. @type {unknown[] | null} */
  let held = null;
  let isGone = false;
  let place = { left: 0, top: 0 };

  try {
    const bytes = /** @type {any} */ (Uint8Array).fromBase64?.(built.wasm) ?? Uint8Array.from(atob(built.wasm), (c) => c.charCodeAt(0));
    module = new WebAssembly.Module(bytes);
  } catch {
    // The page's policy forbids WASM; `canRun` has the host add the translation.
  }

  /** What the bindings need of `WebAssembly`, over the translation by wasm2js, whose versions nest imports differently. */
  const translated = {
    Module: class {},
    Instance: class {
      /** @param {unknown} _ @param {Record<string, object>} imports */
      constructor(_, imports) {
        this.exports = built.translation?.(Object.assign({}, imports, ...Object.values(imports)));
      }
    },
  };

  /** @param {any} glue */
  const instantiate = (glue) => {
    const exports = built.bind(glue, module ? WebAssembly : translated);
    exports.initSync({ module });
    parts = { glue, exports };
    return { ...exports, wake: () => held || exports.wake() };
  };

  /** Only an extension can see into a closed shadow root that was there before the tracker. @param {Document | ShadowRoot} root */
  const findClosedRoots = (root) => {
    for (const element of root.querySelectorAll(':not(a, li, td, tr, img, svg, svg *)')) {
      const inner = element instanceof HTMLElement && chrome.dom.openOrClosedShadowRoot(element);
      if (!inner) continue;
      parts.glue.shadowRoots.set(element, inner);
      findClosedRoots(inner);
    }
  };

  const awaken = () => {
    agent ??= built.connect(instantiate, (json) => host?.send(json));
    agent.receive('nudge');
    if (globalThis.chrome?.dom) findClosedRoots(document);
    return parts;
  };

  const release = () => {
    const messages = [...(held ?? []), 'nudge'];
    held = null;
    for (const message of messages) agent?.receive(message);
  };

  const followVisibility = () => {
    if (!host) return;
    host.send(document.hidden ? 'hidden' : 'shown');
    if (document.hidden) held ??= [];
    // After two frames the page's observers have caught up.
    else if (held) requestAnimationFrame(() => requestAnimationFrame(() => document.hidden || release()));
  };

  /** Gives the page back to its owner. */
  const hangUp = () => {
    if (!host) return;
    host.end();
    host = held = null;
    for (const message of ['stop', 'stayed']) agent?.receive(message);
    scrollTo({ ...place, behavior: 'instant' });
  };

  document.addEventListener('visibilitychange', followVisibility);
  addEventListener('pagehide', (event) => event.isTrusted && ((isGone = true), hangUp()));
  addEventListener('pageshow', () => (isGone = false));

  globalThis.domloader = {
    canRun: () => Boolean(module ?? built.translation),
    pointedAt: () => agent?.pointedAt() ?? null,
    judge: async (request) => (await agent?.judge(request)) ?? 0,
    isRunning: () => Boolean(host),
    awaken,

    open(send, end) {
      if (isGone) return null;
      hangUp();
      this.dismiss?.();
      awaken();
      const mine = (host = { send, end });
      place = { left: scrollX, top: scrollY };
      const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
      send(JSON.stringify({ url: location.href, status: navigation?.responseStatus || 200 }));
      followVisibility();
      return {
        hangUp: () => void (host === mine && hangUp()),
        receive(json) {
          const message = JSON.parse(json);
          if (host !== mine || (held && message === 'nudge')) return;
          if (message === 'stop' && held) release();
          if (held) held.push(message);
          else agent?.receive(message);
        },
      };
    },
  };
}
