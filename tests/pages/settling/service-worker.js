self.oninstall = (event) => event.waitUntil(fetch("/api/rows?delay=1200"));
self.onactivate = (event) => event.waitUntil(self.clients.claim());
