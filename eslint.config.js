import js from "@eslint/js";

const MARKUP_FROM_STRINGS = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  { ignores: ["stream/web/vendor/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-undef": "off", // tsc knows the browser's names.
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...MARKUP_FROM_STRINGS.map((property) => ({ property, message: "Build elements, so that text stays text." })),
      ],
    },
  },
];
