// The options page: the limits of a run, and the recipes.
import { causeOf } from '../conductor.js';
import { Recipe } from '../engine.js';
import * as store from '../store.js';
import { KINDS } from '../words.js';
import { byId, download, setText } from './dom.js';

const inputs = [...byId('limits').querySelectorAll('input')];
const files = /** @type {HTMLInputElement} */ (document.getElementById('files'));
const template = /** @type {HTMLTemplateElement} */ (document.getElementById('recipe'));

function showLimits() {
  const limits = store.limits();
  for (const input of inputs) input.valueAsNumber = limits[input.name];
}

/** @param {string} domain */
function rowOf(domain) {
  const recipe = /** @type {Recipe} */ (store.recipeOf(domain));
  const row = /** @type {DocumentFragment} */ (template.content.cloneNode(true));
  const part = (/** @type {string} */ css) => /** @type {HTMLElement} */ (row.querySelector(css));
  /** @type {{ kind: string, target?: { name?: string } }[]} */
  const acts = JSON.parse(recipe.acts());
  part('strong').textContent = domain;
  part('p').textContent = acts.map(({ kind, target }) => KINDS[kind].name + (target?.name ? `: “${target.name}”` : '')).join(', ');
  part('.export').onclick = () => download(URL.createObjectURL(new Blob([recipe.text()], { type: 'application/json' })), recipe.fileName());
  part('.delete').onclick = () => (store.deleteRecipe(domain), showRecipes(), byId('import').focus());
  return row;
}

const showRecipes = () => byId('recipes').replaceChildren(...store.domains().map(rowOf));

/** @param {File} file */
async function importRecipe(file) {
  try {
    // Unlike `File.text`, a `FileReader` honours a byte order mark.
    const reader = new FileReader();
    await new Promise((done) => ((reader.onloadend = done), reader.readAsText(file)));
    const recipe = Recipe.parse(String(reader.result));
    store.saveRecipe(recipe);
    return `Imported the recipe for ${recipe.domain()}.`;
  } catch (error) {
    return `${file.name} was not imported, because ${causeOf(error)}.`;
  }
}

await store.engineIsLoaded;
showLimits();
showRecipes();
addEventListener('storage', showRecipes);

byId('limits').addEventListener('input', () => {
  const wrong = inputs.find((input) => !input.validity.valid);
  if (!wrong) store.saveLimits(Object.fromEntries(inputs.map((input) => [input.name, input.valueAsNumber])));
  setText('limits-note', wrong ? `Not saved: ${wrong.validationMessage}` : 'Saved.');
});
for (const [kind, { name }] of Object.entries(KINDS)) {
  const label = byId('skip').appendChild(document.createElement('label'));
  label.append(name, Object.assign(document.createElement('input'), { type: 'checkbox', name: kind, checked: store.skipped().includes(kind) }));
}
byId('skip').addEventListener('input', () => store.saveSkipped([...byId('skip').querySelectorAll('input')].filter((box) => box.checked).map((box) => box.name)));
byId('defaults').onclick = () => (store.saveLimits({}), showLimits(), setText('limits-note', 'Saved.'));
byId('import').onclick = () => files.click();
files.onchange = async () => {
  const notes = await Promise.all([...(files.files ?? [])].map(importRecipe));
  files.value = '';
  showRecipes();
  setText('recipes-note', notes.join(' '));
};
