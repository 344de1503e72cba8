// scenes.mjs SCENE URL [ARGUMENT]: what a person does with the extension. Prints a result, for a test to judge.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Person } from './person.mjs';

const [scene, url, argument] = process.argv.slice(2);
const person = await Person.arrive({ grantsAccess: scene === 'withAccess' });

async function begin() {
  await person.visit(url);
  await person.openPopup();
  await person.start();
  await person.popup.waitForFunction(() => parseInt(document.getElementById('rows').textContent) > 0, { timeout: 0 });
}

/** The texts of what the extension has drawn on the page, which only DevTools can see, once one matches. */
async function drawn(wanted) {
  const devTools = await person.page.createCDPSession();
  const textsOf = (node) => (node.nodeType === 3 ? [node.nodeValue] : [...(node.shadowRoots ?? []), ...(node.children ?? [])].flatMap(textsOf));
  for (;; await sleep(50)) {
    const { root } = await devTools.send('DOM.getDocument', { depth: -1, pierce: true });
    const texts = root.children.at(-1).children.filter((node) => node.shadowRoots).flatMap(textsOf);
    if (texts.some((text) => wanted.test(text))) return texts;
  }
}

async function inspect(mode, greeting) {
  await person.openPopup();
  await person.popup.$eval(`#${mode}`, (button) => button.click());
  return drawn(greeting);
}

const scenes = {
  load: () => person.load(url),
  withAccess: () => person.load(url),

  async formats() {
    const result = await person.load(url);
    const markdown = await person.download(person.popup, '#save-markdown');
    const csv = await person.download(person.popup, '#save-csv');
    await person.popup.click('#copy');
    await person.popup.waitForFunction(() => document.getElementById('copy').textContent === 'Copied');
    const badge = await person.popup.evaluate(async () => chrome.action.getBadgeText({ tabId: (await chrome.tabs.query({ active: true }))[0].id }));
    const markup = await person.popup.$$eval('#detail *', (inside) => inside.length);
    return { ...result, markdown, csv, badge, markup };
  },

  async twice() {
    await person.load(url);
    await person.popup.focus('#load');
    await person.start();
    return person.result();
  },

  async scrolledFirst() {
    const page = await person.visit(url);
    await page.evaluate(() => scrollTo(0, document.body.scrollHeight / 2));
    await sleep(200);
    await person.openPopup();
    await person.start();
    return person.result();
  },

  async stop() {
    await begin();
    await person.popup.keyboard.press('Enter');
    return person.result();
  },

  /** Closes the popup and ends the service worker in mid-run. */
  async unattended() {
    await begin();
    await person.popup.close();
    const worker = await person.browser.waitForTarget((target) => target.type() === 'service_worker');
    await (await worker.worker()).close();
    await person.page.waitForFunction((css) => !document.querySelector(css), { timeout: 0 }, argument);
    await person.openPopup();
    return person.result();
  },

  async hidden() {
    await begin();
    const options = await person.openOptions();
    const titles = async () => Promise.all((await chrome.tabs.query({})).map(({ id }) => chrome.action.getTitle({ tabId: id })));
    while (!(await options.evaluate(titles)).some((title) => title.includes('waiting'))) await sleep(50);
    await sleep(1500);
    const whileHidden = await options.evaluate(titles);
    await person.page.bringToFront();
    await person.openPopup();
    return { ...(await person.result()), whileHidden };
  },

  /** Chrome discards the tab, as its memory saver would, and the person comes back to it. */
  async discarded() {
    await person.load(url);
    const [{ id }] = await person.popup.evaluate(() => chrome.tabs.query({ active: true }));
    const options = await person.openOptions();
    const earlier = person.page;
    await options.evaluate(async (id) => chrome.tabs.update((await chrome.tabs.discard(id)).id, { active: true }), id);
    for (; person.page === earlier; await sleep(50)) {
      person.page = (await person.browser.pages()).findLast((page) => page.url() === url && !page.isClosed()) ?? earlier;
    }
    await person.openPopup();
    return person.result();
  },

  async capped() {
    const options = await person.openOptions();
    await options.locator('[name=max_click_cycles]').fill(argument);
    return person.load(url);
  },

  async explain() {
    await person.visit(url);
    return { drawn: await inspect('explain', /would press/), rows: await person.page.$$eval('.item', (rows) => rows.length) };
  },

  /** Points at a harmful control and then at `argument`, exports the recipe, deletes it, imports it and loads. */
  async teach() {
    const untaught = await person.load(url);
    await person.visit(url);
    await inspect('teach', /Click the control/);
    await person.page.click('.harmful');
    await drawn(/never presses it/);
    await person.page.click(argument);
    await drawn(/What is it/);
    await person.page.keyboard.press('Enter');
    await drawn(/Learned/);

    const options = await person.openOptions();
    const recipe = await person.download(options, '.export');
    await options.$eval('.delete', (button) => button.click());
    const files = { 'recipe.json': `\ufeff${recipe.text.replaceAll('\n', '\r\n')}`, 'other.json': '[1]' };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(person.folder, name), text);
    await (await options.$('#files')).uploadFile(...Object.keys(files).map((name) => join(person.folder, name)));
    await options.waitForSelector('.export');
    const note = await options.$eval('#recipes-note', (note) => note.textContent);
    return { ...(await person.load(url)), recipe, note, untaught: untaught.html };
  },

  /** What a page's own script can reach of the extension after a run. */
  async fromThePage() {
    const result = await person.load(url);
    const reach = await person.page.evaluate(async (id) => ({
      globals: Object.getOwnPropertyNames(window).filter((name) => /domloader/i.test(name)),
      messaging: Boolean(window.chrome?.runtime),
      files: await fetch(`chrome-extension://${id}/manifest.json`).then(() => true, () => false),
    }), person.id);
    return { ...result, reach };
  },

  /** Writes the popup's states, in light and dark, and the other views, to the folder `argument`. */
  async pictures() {
    const shoot = async (page, name) => {
      for (const value of ['light', 'dark']) {
        await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
        await page.screenshot({ path: join(argument, `${name}-${value}.png`) });
      }
    };
    await person.visit(url);
    await inspect('explain', /would press/);
    await person.page.screenshot({ path: join(argument, 'explain.png') });
    await shoot(await person.openPopup(), 'idle');
    await person.start();
    await person.popup.waitForFunction(() => parseInt(document.getElementById('rows').textContent) > 0);
    await shoot(person.popup, 'running');
    const verdict = await person.verdict();
    await shoot(person.popup, 'done');
    await shoot(await person.openOptions(), 'options');
    return verdict;
  },
};

// A scene that waits in vain must fail its test rather than hang it.
const overdue = sleep(240_000, null, { ref: false }).then(() => Promise.reject(new Error('the scene did not end')));
try {
  console.log(JSON.stringify(await Promise.race([scenes[scene](), overdue])));
} finally {
  await person.leave();
}
