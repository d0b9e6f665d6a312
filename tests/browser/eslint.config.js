// ESLint runs from the repository's root, so that it sees the report's script too.

import js from "@eslint/js";
import globals from "globals";

const PARSES_MARKUP = [
  "innerHTML",
  "outerHTML",
  "insertAdjacentHTML",
  "setHTMLUnsafe",
  "createContextualFragment",
  "srcdoc",
];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...PARSES_MARKUP.map((property) => ({ property, message: "Build nodes with h()." })),
      ],
    },
  },
  { files: ["tests/browser/*.js"], languageOptions: { globals: globals.node } },
];
