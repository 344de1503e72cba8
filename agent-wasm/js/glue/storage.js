// A probe may press something that changes what the page has stored, and in a person's own profile that would last.

/** Reading it throws in a sandboxed frame. */
export function copyStorage() {
  try {
    return new Map(Object.entries(localStorage));
  } catch {
    return null;
  }
}

/** @param {Map<string, string> | null} copy */
export function restoreStorage(copy) {
  if (!copy) return;
  for (const key of Object.keys(localStorage)) if (!copy.has(key)) localStorage.removeItem(key);
  for (const [key, value] of copy) if (localStorage.getItem(key) !== value) localStorage.setItem(key, value);
}

/** Whether the page keeps something that only this tab has. */
export const hasTabState = () => origin !== 'null' && window === top && sessionStorage.length > 0;
