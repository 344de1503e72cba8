self.onfetch = (event) => {
  const { url, mode } = event.request;
  if (url.endsWith("only-the-worker-knows")) return event.respondWith(fetch("/api/rows"));
  const policy = url.endsWith("?csp") ? { "content-security-policy": "script-src 'self' 'unsafe-inline'" } : {};
  const headers = { "content-type": "text/html", ...policy };
  if (mode === "navigate") event.respondWith(fetch(url).then(({ body }) => new Response(body, { headers })));
};
