// What the popup and the options page both do with their documents.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLButtonElement} */ (document.getElementById(id));

/** Text that is set again unchanged would be read out again. @param {string} id @param {string} text */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** @param {string} href @param {string} name */
export const download = (href, name) => Object.assign(document.createElement('a'), { href, download: name }).click();
