// A person at a visible Chromium that has the real extension loaded: they open a page, press the toolbar button, and
// use the popup. DOMLOADER_BINARY names the program that writes the extension, or DOMLOADER_EXTENSION a written one.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import puppeteer from 'puppeteer-core';

const PATIENCE = { timeout: 120_000, polling: 'mutation' };
const RELEASE = fileURLToPath(new URL('../../target/release/domloader', import.meta.url));

export const chromePath = () =>
  process.env.CHROME || execFileSync('bash', ['-c', 'type -P chromium chromium-browser google-chrome | head -1'], { encoding: 'utf8' }).trim();

export class Person {
  /** With `grantsAccess`, they have allowed the extension on all sites beforehand. */
  static async arrive({ grantsAccess = false } = {}) {
    const person = new Person();
    const folder = (person.folder = mkdtempSync(join(tmpdir(), 'domloader-person-')));
    const extension = join(folder, 'extension');
    if (process.env.DOMLOADER_EXTENSION) cpSync(process.env.DOMLOADER_EXTENSION, extension, { recursive: true });
    else execFileSync(process.env.DOMLOADER_BINARY ?? RELEASE, ['extension', extension]);
    if (grantsAccess) {
      // Chrome's own prompt cannot be answered from outside.
      const path = join(extension, 'manifest.json');
      const { optional_host_permissions: origins, ...manifest } = JSON.parse(readFileSync(path, 'utf8'));
      writeFileSync(path, JSON.stringify({ ...manifest, host_permissions: origins }));
    }

    // The list of downloads would open over the popup, and close it.
    mkdirSync(join(folder, 'profile/Default'), { recursive: true });
    writeFileSync(join(folder, 'profile/Default/Preferences'), JSON.stringify({ download_bubble: { partial_view_enabled: false } }));

    person.screen = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1280x1200x24', '-terminate'], { stdio: ['ignore', 'pipe', 'ignore'] });
    const display = `:${String(await once(person.screen.stdout, 'data')).trim()}`;
    person.browser = await puppeteer.launch({
      executablePath: chromePath(),
      headless: false,
      pipe: true,
      enableExtensions: true,
      defaultViewport: null,
      timeout: PATIENCE.timeout,
      userDataDir: join(folder, 'profile'),
      env: { ...process.env, DISPLAY: display },
      args: ['--window-size=1280,1150', '--window-position=0,0', '--disable-gpu', '--no-proxy-server', ...(process.getuid() ? [] : ['--no-sandbox'])],
    });
    person.extension = await person.browser.installExtension(extension);
    person.id = person.extension.id;
    person.devTools = await person.browser.target().createCDPSession();
    await person.devTools.send('Browser.setDownloadBehavior', { behavior: 'allowAndName', downloadPath: folder, eventsEnabled: true });
    return person;
  }

  /** Opens a new tab, and waits until the page looks loaded. */
  async visit(url) {
    const earlier = this.page;
    const page = (this.page = await this.browser.newPage());
    await earlier?.close();
    page.on('dialog', (dialog) => (dialog.type() === 'alert' ? dialog.accept() : dialog.dismiss()));
    await page.goto(url, { waitUntil: 'domcontentloaded', timeout: PATIENCE.timeout });
    await page.waitForNetworkIdle({ idleTime: 200, timeout: 1500 }).catch(() => {});
    return page;
  }

  /** Presses the toolbar button, which is what grants `activeTab`. */
  async openPopup() {
    const isNew = (target) => target.url().endsWith('/ui/popup.html') && target !== this.popupTarget;
    const opened = this.browser.waitForTarget(isNew, PATIENCE);
    await this.extension.triggerAction(this.page);
    this.popupTarget = await opened;
    this.popup = await this.popupTarget.asPage();
    await this.popupShows('body[data-prepared], #load:disabled');
    return this.popup;
  }

  popupShows(css) {
    return this.popup.waitForFunction((css) => document.querySelector(css) !== null, PATIENCE, css);
  }

  /** By keyboard: the button has the focus when the popup opens. */
  async start() {
    await this.popup.evaluate(() => {
      addEventListener('click', () => (window.pressedAt = Date.now()), { once: true, capture: true });
      delete document.body.dataset.phase;
    });
    await this.popup.keyboard.press('Enter');
    this.pressedAt = await this.popup.evaluate(() => window.pressedAt);
  }

  /** Waits for the verdict, opening the popup again if a navigation closed it. */
  async verdict() {
    for (;;) {
      try {
        await this.popupShows('[data-phase=complete], [data-phase=partial], [data-phase=failed]');
        return await this.popup.evaluate(() => ({
          ...document.body.dataset,
          ...Object.fromEntries(['headline', 'detail', 'rows', 'pages', 'access-reason', 'refused'].map((id) => [id, document.getElementById(id).textContent])),
        }));
      } catch (error) {
        if (error.name === 'TimeoutError') throw error;
        await this.openPopup();
      }
    }
  }

  /** Presses a button that saves a file, and gives the file. */
  async download(page, css) {
    const next = (event, test) => new Promise((done) => this.devTools.on(event, (found) => test(found) && done(found)));
    const [begun, ended] = [next('Browser.downloadWillBegin', () => true), next('Browser.downloadProgress', ({ state }) => state !== 'inProgress')];
    await page.$eval(css, (button) => button.click());
    return { name: (await begun).suggestedFilename, text: readFileSync(join(this.folder, (await ended).guid), 'utf8') };
  }

  /** The verdict and the saved file, as one of the command line's results. */
  async result() {
    const popup = await this.verdict();
    const elapsed = Date.now() - this.pressedAt;
    if (popup.phase === 'failed') return { complete: false, popup, error: { kind: 'browser', message: popup.detail } };
    const { name, text } = await this.download(this.popup, '#save-html');
    const verdict = { complete: popup.phase === 'complete', stop_reason: popup.reason, detail: popup.detail, error: null };
    return { ...verdict, popup, file_name: name, html: text, pressed_at: this.pressedAt, elapsed_ms: elapsed };
  }

  async load(url) {
    await this.visit(url);
    await this.openPopup();
    await this.start();
    return this.result();
  }

  async openOptions() {
    const options = await this.browser.newPage();
    await options.goto(`chrome-extension://${this.id}/ui/options.html`);
    await options.waitForFunction(() => document.querySelector('input').value);
    return options;
  }

  async leave() {
    await this.browser.close();
    this.screen.kill();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
