// Runs in each document of a fetch that has headers. `sockets.rs` answers the prompts.
(() => {
  const ask = prompt.bind(window);
  const { construct } = Reflect;
  const NativeURL = URL;
  window.WebSocket = WebSocket.prototype.constructor = new Proxy(WebSocket, {
    construct(Socket, [given, protocols = []], subclass) {
      // Made plain beforehand, so that none of the page's code runs while the headers are on.
      const url = NativeURL.parse(given, document.baseURI)?.href.replace(/^http/, 'ws') ?? String(given);
      const names = typeof protocols === 'string' ? protocols : Array.from(protocols, String);
      ask(`domloader:socket ${url}`);
      try {
        return construct(Socket, [url, names], subclass);
      } finally {
        ask('domloader:socket ');
      }
    },
  });
})();
