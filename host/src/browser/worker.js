// Runs in each worker before its own script. Chrome cannot pause a message on a socket, so each is put to the host.
(() => {
  const globals = /** @type {any} */ (globalThis);
  const { domloaderSend: tell } = globals;
  const { send, close } = WebSocket.prototype;
  /** @type {Map<number, (word: number) => void>} */
  const waiting = new Map();
  /** The messages of a socket keep their order. @type {WeakMap<WebSocket, Promise<unknown>>} */
  const queues = new WeakMap();
  let tickets = 0;

  /** @param {number} ticket @param {number} word 0 to send it. */
  globals.domloaderResolve = (ticket, word) => (waiting.get(ticket)?.(word), waiting.delete(ticket));

  /** @param {any} message */
  WebSocket.prototype.send = function (message) {
    if (this.readyState !== WebSocket.OPEN) return send.call(this, message);
    const ticket = ++tickets;
    const ruled = new Promise((done) => waiting.set(ticket, done));
    // The sender may fill its buffer anew as soon as this returns.
    const copy = typeof message === 'string' ? message : new Blob([message]);
    const text = typeof message === 'string' ? message : message instanceof Blob ? '' : new TextDecoder().decode(message);
    const body = text.slice(0, 1 << 18).toWellFormed();
    tell(JSON.stringify({ unjudged: { ticket, request: { channel: 'socket', method: 'SEND', url: this.url, headers: '', body } } }));
    queues.set(this, Promise.all([ruled, queues.get(this)]).then(([word]) => word || send.call(this, copy)));
  };

  /** @param {[number?, string?]} args */
  WebSocket.prototype.close = function (...args) {
    const queue = queues.get(this);
    if (queue) queue.then(() => close.apply(this, args));
    else close.apply(this, args);
  };
})();
