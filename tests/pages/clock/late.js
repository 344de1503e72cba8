// A worker or a frame that is ready once a slow request of its own has been answered.
const ready = fetch("/api/ok?delay=1200");
self.oninstall = (event) => event.waitUntil(ready);
self.onconnect = ({ ports }) => ready.then(() => ports[0].postMessage("ready"));
ready.then(() => self.parent?.postMessage("ready", "*"));
