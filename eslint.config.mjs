// The page's script runs in a browser, as it is. `make lint` needs no package but ESLint itself.
const BROWSER = [
  "DecompressionStream",
  "ImageData",
  "ResizeObserver",
  "Response",
  "URLSearchParams",
  "atob",
  "cancelAnimationFrame",
  "clearInterval",
  "clearTimeout",
  "document",
  "history",
  "location",
  "performance",
  "requestAnimationFrame",
  "setInterval",
  "setTimeout",
  "window",
];
const RULES = [
  "eqeqeq",
  "no-const-assign",
  "no-dupe-class-members",
  "no-dupe-keys",
  "no-eval",
  "no-fallthrough",
  "no-implied-eval",
  "no-new-func",
  "no-redeclare",
  "no-self-assign",
  "no-self-compare",
  "no-shadow",
  "no-undef",
  "no-unreachable",
  "no-unsafe-optional-chaining",
  "no-unused-vars",
  "no-useless-assignment",
  "no-var",
  "prefer-const",
  "use-isnan",
  "valid-typeof",
];
const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  {
    files: ["src/gridfate/page/script/*.js"],
    languageOptions: { globals: Object.fromEntries(BROWSER.map((name) => [name, "readonly"])) },
    rules: {
      ...Object.fromEntries(RULES.map((name) => [name, "error"])),
      "no-restricted-properties": [
        "error",
        ...MARKUP.map((property) => ({ property, message: "Text must stay text." })),
      ],
    },
  },
];
