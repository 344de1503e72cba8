// Calls between the extension's own parts. A page cannot send any, and a content script's are not answered.
import { causeOf } from './conductor.js';

/** @typedef {'worker' | 'keeper'} Part */

/** @param {chrome.runtime.MessageSender | undefined} sender */
export const isOurs = (sender) => Boolean(sender?.url?.startsWith(chrome.runtime.getURL('')));

/** @param {Part} part @param {Record<string, (...args: any[]) => unknown>} functions */
export function serve(part, functions) {
  chrome.runtime.onMessage.addListener(({ to, name, args }, sender, reply) => {
    if (to !== part || !isOurs(sender)) return false;
    (async () => functions[name](...args))().then(
      (value) => reply({ value }),
      (error) => reply({ error: causeOf(error) }),
    );
    return true;
  });
}

/** @param {Part} part @param {string} name @param {unknown[]} args @returns {Promise<any>} */
export async function call(part, name, ...args) {
  const { value, error } = (await chrome.runtime.sendMessage({ to: part, name, args })) ?? { error: `the ${part} did not answer` };
  if (error !== undefined) throw new Error(error);
  return value;
}
