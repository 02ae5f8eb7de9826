// dependency-cruiser's configuration. Imports of types and dynamic imports count like any other.

import { packages } from "./imports.js";

const forbid = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

/** Matches a workspace package where it is installed, and its bare name where it is not. */
const workspacePackage = (name) => `(^|/node_modules/)@samebit/${name}`;

function orderRules(folder, order) {
  const source = `^${folder}/src/`;
  const named = order.flat().filter((name) => name !== "*");
  const literal = (name) => name.replaceAll(".", "\\.") + (name.endsWith("/") ? "" : "$");
  const otherFiles = `${named.map((name) => `(?!${literal(name)})`).join("")}[^/]+$`;
  const paths = (layers) => layers.flat().map((name) => source + (name === "*" ? otherFiles : literal(name)));
  const upward = order.slice(0, -1).map((layer, at) => {
    const higher = order.slice(at + 1);
    const comment = `In ${folder}, these are above it: ${higher.flat().join(" ")}`;
    return forbid("upward-import", comment, { path: paths([layer]) }, { path: paths(higher) });
  });
  const advice = `Give the folder a place in the order of ${folder}, in tooling/eslint/imports.js.`;
  return [...upward, forbid("unplaced-folder", advice, {}, { path: source, pathNot: paths(order) })];
}

function packageRules({ folder, allowed, order = ["*"], browser, nodeOnly }) {
  const from = { path: `^${folder}/src/` };
  const forBrowsers = { ...from, ...(nodeOnly && { pathNot: from.path + nodeOnly }) };
  return [
    forbid("upward-package", `${folder} may import ${allowed.join(", ") || "no Samebit package"}.`, from, {
      path: workspacePackage(""),
      ...(allowed.length > 0 && { pathNot: allowed.map((name) => workspacePackage(`${name}(/|$)`)) }),
    }),
    forbid("outside-source", "Import another package by its name, and your own files by their paths.", from, {
      path: "/(src|dist)/",
      pathNot: [from.path, "node_modules/"],
      dependencyTypesNot: ["aliased-subpath-import"],
    }),
    ...(browser
      ? [forbid("node-in-browser", "Browsers load this package.", forBrowsers, { dependencyTypes: ["core"] })]
      : []),
    ...orderRules(folder, order),
  ];
}

export default {
  forbidden: [
    forbid("cycle", "Move what these files share into a file below them.", {}, { circular: true }),
    forbid(
      "unlisted-package",
      "List the package in tooling/eslint/imports.js.",
      { pathNot: packages.map(({ folder }) => `^${folder}/src/`) },
      {},
    ),
    ...packages.flatMap(packageRules),
  ],
  options: {
    tsPreCompilationDeps: true,
    // A workspace package then keeps its name in its path, and the result does not depend on a build.
    preserveSymlinks: true,
    doNotFollow: { path: "(^|/)(node_modules|dist)/" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
