import js from "@eslint/js";
import html from "eslint-plugin-html";
import globals from "globals";
import { readFileSync } from "node:fs";

// The fixture pages' helpers are globals, named once in their own file.
const helpers = readFileSync(new URL("tests/pages/shared/site.js", import.meta.url), "utf8").match(/exported (.*) \*/)[1];

export default [
  { ignores: ["**/target/", "**/.venv/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
  },
  { files: ["tests/pages/**/*.{js,html}"], languageOptions: { sourceType: "script" } },
  { files: ["tests/pages/triggers/react.html"], languageOptions: { sourceType: "module" } },
  {
    files: ["extension/**", "tests/extension/**"],
    languageOptions: {
      globals: { ...globals.webextensions, domloader: "readonly", domloaderCall: "readonly" },
    },
  },
  { files: ["npm/**", "tests/extension/**", "tests/service/**"], languageOptions: { globals: globals.node } },
  {
    files: ["tests/pages/**/*.{js,html}"],
    ignores: ["tests/pages/shared/site.js"],
    plugins: { html },
    languageOptions: { globals: Object.fromEntries(helpers.split(", ").map((name) => [name, "readonly"])) },
    rules: { "no-redeclare": ["error", { builtinGlobals: false }] },
  },
];
