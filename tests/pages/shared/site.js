// What the fixture pages have in common. A page holds only what it is there to test.
/* exported $, $$, sleep, query, api, label, itemsHtml, append, tell, loadMore, feed, onSight, tabs, obstruct, recycle */

const $ = (css, root = document) => root.querySelector(css);
const $$ = (css, root = document) => [...root.querySelectorAll(css)];
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const query = Object.fromEntries(new URLSearchParams(location.search));

/** A batch from the rows API: `{ rows, next, total }`. */
async function api(params) {
  const response = await fetch(`/api/rows?${new URLSearchParams({ delay: 30, ...params })}`);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.json();
}

const label = (row) => `№ ${row.id} ${row.name}`;
const itemsHtml = (rows) =>
  rows.map((row) => `<li class="item"><a href="/trap/item/${row.id}">${label(row)}</a> <p>${row.note}</p></li>`).join("");
const append = (list, rows) => list.insertAdjacentHTML("beforeend", itemsHtml(rows));

/** Leaves `/api/ok?WHAT` in the site's log, for the test to read. */
const tell = (what) => fetch(`/api/ok?${what}`, { keepalive: true });

/** A function that appends the next batch from `source`, one at a time, and calls `done` after the last. */
function feed(list, source, done = () => {}, next = list.children.length + 1) {
  let busy = false;
  return async () => {
    if (busy || !next) return;
    busy = true;
    try {
      const batch = await source(next);
      append(list, batch.rows);
      next = batch.next;
      if (!next) done();
    } finally {
      busy = false;
    }
  };
}

/** Wires up a load-more button. It shows no sign of loading, and is as dead behind a modal as it is to a person. */
function loadMore(source = (from) => api({ from }), root = document, next = undefined) {
  const button = $(".more", root);
  const load = feed($(".items", root), source, () => button.remove(), next);
  button.addEventListener("click", () => button.closest("[inert]") || load());
}

function onSight(element, callback) {
  new IntersectionObserver((entries) => entries.at(-1).isIntersecting && callback(element)).observe(element);
}

/** Keeps `aria-selected` right, and calls `show(index)` for the first tab and each one chosen. */
function tabs(show, root = document) {
  const all = $$("[role=tab]", root);
  const select = (chosen) => {
    all.forEach((tab, index) => tab.setAttribute("aria-selected", index === chosen));
    show(chosen);
  };
  all.forEach((tab, index) => tab.addEventListener("click", () => select(index)));
  select(0);
}

/** Shows `overlay` as a modal, and returns the function that takes it away. */
function obstruct(overlay) {
  const hold = (held) => {
    $("main").inert = held;
    document.documentElement.style.overflow = held ? "hidden" : "";
  };
  overlay.style.display = "";
  hold(true);
  return () => {
    overlay.remove();
    hold(false);
  };
}

/** Calls `draw(first, end)` with the indices of the rows that `pane` shows, now and after each scroll. */
function recycle(pane, height, total, draw) {
  const update = () => {
    const first = Math.floor(pane.scrollTop / height);
    draw(Math.max(0, first - 2), Math.min(total(), first + Math.ceil(pane.clientHeight / height) + 3));
  };
  pane.addEventListener("scroll", update);
  update();
  return update;
}
