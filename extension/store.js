// The person's options and recipes. They are kept in the extension's own `localStorage`, which no page or content
// script can read, and which needs no permission.
import { TIMEOUT_SECONDS } from './conductor.js';
import init, { Recipe, defaultTuning } from './engine.js';

/** @typedef {Record<string, number>} Limits The engine's caps, and `timeout` in seconds. */

const RECIPE = 'recipe:';

/** Nothing else here works before it. */
export const engineIsLoaded = init();

/** @returns {Limits} */
export const defaultLimits = () => ({ ...JSON.parse(defaultTuning()), timeout: TIMEOUT_SECONDS });

/** @returns {Limits} */
export const limits = () => ({ ...defaultLimits(), ...JSON.parse(localStorage.getItem('limits') ?? '{}') });

/** @param {Limits} changed */
export const saveLimits = (changed) => localStorage.setItem('limits', JSON.stringify(changed));

/** The kinds of control that are left alone. @returns {string[]} */
export const skipped = () => JSON.parse(localStorage.getItem('skip') ?? '[]');

/** @param {string[]} kinds */
export const saveSkipped = (kinds) => localStorage.setItem('skip', JSON.stringify(kinds));

/** @param {string} domain */
export function recipeOf(domain) {
  const text = localStorage.getItem(RECIPE + domain);
  return text === null ? undefined : Recipe.parse(text);
}

export const domains = () => Object.keys(localStorage).filter((key) => key.startsWith(RECIPE)).map((key) => key.slice(RECIPE.length)).sort();

/** @param {Recipe} recipe */
export const saveRecipe = (recipe) => localStorage.setItem(RECIPE + recipe.domain(), recipe.text());

/** @param {string} domain */
export const deleteRecipe = (domain) => localStorage.removeItem(RECIPE + domain);
