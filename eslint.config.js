import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "site/", "data/", "client/lazy/vendor/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "max-lines": ["error", 400],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["client/**"],
    rules: {
      "no-multi-assign": "error",
      "no-nested-ternary": "error",
      "no-return-assign": ["error", "always"],
      "no-unused-expressions": "error",
    },
  },
  { files: ["client/**"], ignores: ["client/worker.js"], languageOptions: { globals: globals.browser } },
  { files: ["client/worker.js"], languageOptions: { globals: globals.serviceworker } },
  // Tests and benchmarks run in Node, and also pass functions to the page.
  { files: ["tests/**", "benches/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
