// Explain and Teach: what the extension draws on a page. The page can neither read nor press any of it, since it
// sits in a closed shadow root and answers only to trusted events.
if (!domloader.explain) {
  const STYLE = `
    :host { all: initial !important; }
    .layer { position: fixed; inset: 0; width: auto; height: auto; margin: 0; padding: 0; border: 0; background: none;
      pointer-events: none; overflow: hidden; font: 13px/1.4 system-ui, sans-serif; color: #f4f6fb; direction: ltr; }
    .box { position: absolute; box-sizing: border-box; border: 2px dashed #6b7385; border-radius: 5px; }
    .box.pressed { border: 2px solid #13824a; background: #13824a1f; }
    .tag { position: absolute; padding: 1px 6px; border-radius: 4px; background: #4a5163; font-size: 11px; white-space: nowrap; }
    .tag.pressed { background: #13824a; font-weight: 600; }
    .bar { position: absolute; left: 50%; top: 16px; translate: -50%; display: flex; flex-wrap: wrap; gap: 8px; align-items: center;
      width: max-content; max-width: 90vw; padding: 10px 10px 10px 16px; border-radius: 12px; background: #1b1f2a;
      box-shadow: 0 0 0 1px #ffffff30, 0 8px 30px #0006; pointer-events: auto; }
    .bar span { margin-right: 6px; }
    button { padding: 6px 12px; border: 0; border-radius: 7px; background: #363d4f; color: inherit; font: inherit; cursor: pointer; }
    button:hover { background: #48516a; }
    button:focus-visible { outline: 2px solid #9db4ff; }`;
  const PRESS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'];
  const TAG_HEIGHT = 18;

  /** @param {ParentNode} parent @param {string} tag @param {string} className @param {string} [text] */
  const add = (parent, tag, className, text = '') => {
    const element = Object.assign(document.createElement(tag), { className, textContent: text });
    parent.append(element);
    return element;
  };

  /** @param {HTMLElement} box @param {DOMRect} rect */
  const fit = (box, { left, top, width, height }) =>
    Object.assign(box.style, { left: `${left - 3}px`, top: `${top - 3}px`, width: `${width + 6}px`, height: `${height + 6}px` });

  /** A layer over the page, with a bar for words and buttons. Escape removes it. */
  const openLayer = () => {
    domloader.dismiss?.();
    const host = add(document.documentElement, 'div', '');
    const root = host.attachShadow({ mode: 'closed' });
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    const layer = add(root, 'div', 'layer');
    layer.popover = 'manual';
    layer.showPopover();
    const marks = add(layer, 'div', '');
    const bar = add(layer, 'div', 'bar');
    bar.role = 'status';
    const ending = new AbortController();
    const dismiss = (domloader.dismiss = () => (ending.abort(), host.remove()));
    /** @param {string} type @param {(event: any) => void} heard */
    const on = (type, heard) => addEventListener(type, (event) => event.isTrusted && heard(event), { capture: true, signal: ending.signal });
    on('keydown', (event) => event.key === 'Escape' && dismiss());
    /** @param {string} words @param {[string, () => void][]} [choices] */
    const say = (words, choices = []) => {
      bar.replaceChildren();
      add(bar, 'span', '', words);
      for (const [label, chosen] of [...choices, /** @type {const} */ (['Close', dismiss])]) {
        add(bar, 'button', '', label).addEventListener('click', (event) => event.isTrusted && chosen());
      }
      if (choices.length) bar.querySelector('button')?.focus();
    };
    return { host, marks, on, say, signal: ending.signal };
  };

  domloader.explain = (start, kinds) => {
    domloader.dismiss?.();
    /** @type {[Element, boolean, string][]} */
    const verdicts = domloader.awaken().exports.explain(start);
    const { marks, on, say } = openLayer();
    const pressed = verdicts.filter(([, isPressed]) => isPressed);
    say(`domloader would press ${pressed.length} and pass over ${verdicts.length - pressed.length} of the controls that show now.`);

    /** Where tags would overlap, that of the control under the pointer wins, then those of the pressed. @param {Node} [hovered] */
    const draw = (hovered) => {
      marks.replaceChildren();
      const rank = (/** @type {typeof verdicts[0]} */ [element, isPressed]) => (hovered && element.contains(hovered) ? 2 : Number(isPressed));
      /** @type {DOMRect[]} */
      const taken = [];
      const placed = verdicts.map((verdict) => ({ verdict, rect: verdict[0].getBoundingClientRect() }));
      const shown = placed.filter(({ rect }) => rect.width && rect.bottom > 0 && rect.top < innerHeight);
      for (const { verdict, rect } of shown.sort((a, b) => rank(b.verdict) - rank(a.verdict))) {
        const [, isPressed, words] = verdict;
        const mood = isPressed ? ' pressed' : '';
        fit(add(marks, 'div', `box${mood}`), rect);
        const tag = add(marks, 'div', `tag${mood}`, isPressed ? `Would press: ${kinds[words]}` : `Passed over: ${words}`);
        const top = rect.top < TAG_HEIGHT + 4 ? rect.bottom + 4 : rect.top - TAG_HEIGHT - 4;
        const spot = new DOMRect(Math.max(0, Math.min(rect.left - 3, innerWidth - tag.offsetWidth - 16)), top, tag.offsetWidth, TAG_HEIGHT);
        Object.assign(tag.style, { left: `${spot.left}px`, top: `${top}px` });
        if (taken.some((other) => other.left < spot.right && spot.left < other.right && other.top < spot.bottom && spot.top < other.bottom)) tag.remove();
        else taken.push(spot);
      }
    };
    on('mouseover', (event) => draw(event.composedPath()[0]));
    for (const type of ['scroll', 'resize']) on(type, () => draw());
    pressed[0]?.[0].scrollIntoView({ block: 'center', behavior: 'instant' });
    draw();
  };

  domloader.teach = (start, kinds, portName) => {
    domloader.dismiss?.();
    const { glue, exports } = domloader.awaken();
    const { host, marks, on, say, signal } = openLayer();
    const port = chrome.runtime.connect({ name: portName });
    signal.addEventListener('abort', () => port.disconnect());
    port.onMessage.addListener((words) => say(words));
    const box = add(marks, 'div', 'box pressed');
    /** @type {Element | undefined} */
    let outlined;
    let isChosen = false;
    const outline = (element = outlined) => (box.hidden = !(outlined = element)) || fit(box, element.getBoundingClientRect());
    outline();
    say('Click the control that domloader missed. It will not be pressed.');

    /** @param {MouseEvent} event @returns {Element} */
    const targetOf = (event) => {
      let element = /** @type {Element} */ (event.composedPath()[0]);
      for (let inner; (inner = glue.shadowOf(element)?.elementFromPoint(event.clientX, event.clientY)) && inner !== element; ) element = inner;
      return element;
    };
    /** @param {Element} element */
    const choose = (element) => {
      outline(element);
      const target = exports.name_control(start, element);
      isChosen = Boolean(target);
      if (!target) return say('That may buy, delete, send or sign out, so domloader never presses it. Click another.');
      const teachAs = (/** @type {string} */ kind) => () => port.postMessage({ kind, target, url: location.href });
      say('What is it?', Object.entries(kinds).map(([kind, label]) => [label, teachAs(kind)]));
    };
    on('scroll', () => outline());
    on('mouseover', (event) => isChosen || event.target === host || outline(targetOf(event)));
    for (const type of PRESS) {
      on(type, (event) => {
        if (event.target === host) return;
        event.preventDefault();
        event.stopImmediatePropagation();
        if (type === 'click') choose(targetOf(event));
      });
    }
  };
}
