// The steps of a fetch, each with a bar for the time that led up to it.

import { byId, duration, element } from "./dom.mjs";

/** The oldest steps go, so that a long run does not slow the page. */
const STEPS_SHOWN = 1000;

/** Looking and waiting, which fill the log between the steps that change something. */
const ROUTINE = /^(survey:|probe:|obstacles: none|settled in|waiting for|passed over|tab ready)/;
/** @type {[RegExp, string][]} */
const TONES = [[/^complete\b/, "good"], [/^(partial|incomplete|refused)\b/, "partial"], [/^failed\b/, "bad"]];

const list = byId("timeline");
let latest = 0;

export function clearSteps() {
  list.replaceChildren();
  latest = 0;
}

/** @param {{at_ms: number, text: string}[]} steps */
export function addSteps(steps) {
  if (!steps.length) return;
  const isFollowing = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
  for (const { at_ms, text } of steps) {
    const bar = element("i");
    bar.title = `${duration(at_ms - latest)} after the step before`;
    bar.style.setProperty("--from", String(latest));
    bar.style.setProperty("--took", String(at_ms - latest));
    const step = element("li", element("time", duration(at_ms)), element("span", text), bar);
    step.dataset.tone = TONES.find(([words]) => words.test(text))?.[1] ?? "plain";
    step.classList.toggle("routine", ROUTINE.test(text));
    list.append(step);
    latest = at_ms;
  }
  while (list.childElementCount > STEPS_SHOWN) list.firstElementChild?.remove();
  list.style.setProperty("--total", String(Math.max(latest, 1)));
  if (isFollowing) list.scrollTop = list.scrollHeight;
}
