// The check at the network: a request that may change something leaves only if the tracker has vouched for it, or
// once the running agent has ruled on it.
import { sleep } from './conductor.js';
import { Backstop } from './engine.js';

/** @typedef {import('./tab.js').Session} Session */

/** A page that does not answer in this time is blocked, perhaps by the very request that we are asking about. */
const BLOCKED_MS = 3000;

export class NetworkCheck {
  #vouchers = new Backstop();
  /** @type {Set<Session>} */
  #sessions = new Set();
  #judge;

  /** @param {(request: string) => Promise<number>} judge Gives 0 to let a request go, or the status of its stand-in answer. */
  constructor(judge) {
    this.#judge = judge;
  }

  /** Takes a message from a page if it is a voucher, and says whether it was. @param {string} json */
  hear(json) {
    const isVoucher = json.startsWith('{"passed":');
    if (isVoucher && this.#sessions.size) this.#vouchers.add(JSON.stringify(JSON.parse(json).passed), performance.now());
    return isVoucher;
  }

  /** @param {Session} session */
  async cover(session) {
    if (this.#sessions.size === this.#sessions.add(session).size) return;
    session.on('Fetch.requestPaused', (paused) => void this.#check(session, paused).catch(() => {}));
    await session.send('Fetch.enable', { patterns: JSON.parse(Backstop.patterns()) });
  }

  /** @param {Session} session @param {any} paused */
  async #check(session, { requestId, request, resourceType, redirectedRequestId }) {
    const headers = Object.entries(request.headers).map((header) => header.join(': ')).join('\n');
    const suspect = Backstop.suspect(resourceType, request.method, request.url, headers, request.postData ?? '');
    const isVouched = () => this.#vouchers.claim(request.method, request.url, performance.now());
    let status = 0;
    if (!isVouched() && suspect && !redirectedRequestId) {
      // A voucher may be behind its request. Once the page has answered something that we asked later, none is.
      const answers = await Promise.race([session.send('Runtime.evaluate', { expression: '0' }), sleep(BLOCKED_MS)]);
      if (!isVouched()) status = answers ? await this.#judge(suspect) : 200;
    }
    if (!status) return session.send('Fetch.continueRequest', { requestId });
    const cors = { 'access-control-allow-origin': request.headers.Origin ?? '*', 'access-control-allow-credentials': 'true' };
    const responseHeaders = Object.entries({ 'content-type': 'application/json', ...cors }).map(([name, value]) => ({ name, value }));
    const answer = resourceType === 'Document' ? { responseCode: 204 } : { responseCode: status, responseHeaders, body: btoa(Backstop.standIn()) };
    return session.send('Fetch.fulfillRequest', { requestId, ...answer });
  }
}
