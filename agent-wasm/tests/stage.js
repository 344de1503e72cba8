// The page and the host for `dom.rs`. The test runner serves the crate's folder, and with it the real glue.
let agent;
let hear = () => {};
const main = document.body.appendChild(document.createElement('main'));

export async function stage(html, receive, wake) {
  const { connect } = await import('/js/glue/loader.js');
  agent ??= connect((glue) => ((globalThis.glue = glue), { receive, wake }), (json) => hear(json));
  agent.receive('nudge');
  main.setHTMLUnsafe(html);
}

export const find = (selector) => main.querySelector(selector);

export const run = (start) =>
  new Promise((done) => {
    let said = '';
    hear = (json) => {
      said += json;
      const message = JSON.parse(json);
      if (message.ask) queueMicrotask(() => agent.receive({ answer: { yes: false, work: [], frame: 0 } }));
      if (message.done || message.failed) done(said);
    };
    agent.receive(start);
  });
