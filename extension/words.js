// What a person reads for each kind of trigger.

/** @type {Record<string, { name: string, doing: string }>} */
export const KINDS = {
  load_more: { name: 'Load more', doing: 'Loading more' },
  pagination: { name: 'Next page', doing: 'Turning the page' },
  accordion: { name: 'Section', doing: 'Opening sections' },
  tab: { name: 'Tab', doing: 'Visiting tabs' },
  popup: { name: 'Close a dialog', doing: 'Closing a dialog' },
  cookie: { name: 'Cookie answer', doing: 'Answering a cookie banner' },
  age_gate: { name: 'Age answer', doing: 'Answering an age check' },
  infinite_scroll: { name: 'Scroll', doing: 'Scrolling' },
};

export const TEACHABLE = ['load_more', 'pagination', 'accordion', 'tab', 'popup'];

/** @param {string[]} kinds */
export const namesOf = (kinds) => Object.fromEntries(kinds.map((kind) => [kind, KINDS[kind].name]));

/** @param {string} words */
export const asSentence = (words) => words.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.');
