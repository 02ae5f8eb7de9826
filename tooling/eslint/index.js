import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

const source = ["**/src/**/*.ts"];
const environmentBan = "Declare a switch with @samebit/env-registry; only it reads the environment.";

export default defineConfig(
  globalIgnores(["**/dist/", "**/build/", "**/.turbo/", ".drivers/"]),
  js.configs.recommended,
  tseslint.configs.strict,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: source,
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    },
  },
  {
    files: source,
    ignores: ["packages/env-registry/src/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector:
            "MemberExpression[property.name='env']:matches([object.name='process'], [object.property.name='process'])",
          message: environmentBan,
        },
        {
          selector: "VariableDeclarator[init.name='process'] Property[key.name='env']",
          message: environmentBan,
        },
        { selector: "ImportDeclaration[source.value=/^(node:)?process$/]", message: environmentBan },
      ],
    },
  },
);
