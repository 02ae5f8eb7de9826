// The types of a tensor's methods are made from those of the operations. `pnpm generate` writes them again.

import { dirname, relative } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "@samebit/vitest-config/typescript";
import { format, resolveConfig } from "prettier";
import { expect, test } from "vitest";
import { listOperations } from "../src/index.js";
import { methodNames } from "../src/operations/methods/names.js";

const source = (path) => fileURLToPath(new URL(`../src/operations/${path}`, import.meta.url));
const filepath = source("methods/declarations.ts");

const program = ts.createProgram([source("index.ts")], {
  module: ts.ModuleKind.NodeNext,
  target: ts.ScriptTarget.ES2023,
  strict: true,
  types: [],
});
const checker = program.getTypeChecker();
const declared = (symbol) =>
  symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
const exportsOf = (file) => checker.getExportsOfModule(checker.getSymbolAtLocation(file)).map(declared);
const operations = exportsOf(program.getSourceFile(source("index.ts")));

/** By module, the names that the declarations use. */
const imports = new Map();

function addImport(symbol) {
  const file = symbol.declarations[0].getSourceFile();
  if (program.isSourceFileDefaultLibrary(file)) return;
  expect(exportsOf(file).includes(symbol), `${symbol.name} is exported by ${file.fileName}`).toBe(true);
  const other = /\/packages\/([^/]+)\/dist\//.exec(file.fileName)?.[1];
  const module = other
    ? `@samebit/${other}`
    : relative(dirname(filepath), file.fileName).replace(/ts$/, "js");
  imports.set(module, new Set([...(imports.get(module) ?? []), symbol.name]));
}

/** A signature's own text, with the types that its alias was given, such as `NumberDType` in `Binary<NumberDType>`. */
function textOf(node, given) {
  if (ts.isIdentifier(node) && ts.isTypeReferenceNode(node.parent)) {
    const symbol = declared(checker.getSymbolAtLocation(node));
    if (given.has(symbol)) return given.get(symbol);
    if (!(symbol.flags & ts.SymbolFlags.TypeParameter)) addImport(symbol);
  }
  const children = node.getChildren().filter((child) => !ts.isJSDoc(child));
  return children.length > 0 ? children.map((child) => textOf(child, given)).join(" ") : node.getText();
}

function typeArgumentsOf({ type }) {
  if (!ts.isTypeReferenceNode(type) || !type.typeArguments) return new Map();
  const [{ typeParameters }] = declared(checker.getSymbolAtLocation(type.typeName)).declarations;
  return new Map(
    type.typeArguments.map((given, at) => [typeParameters[at].symbol, textOf(given, new Map())]),
  );
}

function declarationsOf(signature) {
  const symbol = operations.find(({ name }) => name === signature.name);
  const overloads = checker
    .getTypeOfSymbol(symbol)
    .getCallSignatures()
    .map(({ declaration }) => declaration);
  // The others are for a number in the first place.
  const onTensors = overloads.filter(({ parameters: [first] }) => /^Tensor\b/.test(first?.type.getText()));
  const summary = signature.summary.replace(/\.? See \[.*/, "").replace(/\[(.*?)\]\(\S*\.md.*?\)/g, "$1");
  return methodNames(signature).map((name) => {
    expect(onTensors.length, `overloads of ${name} that begin with a tensor`).toBeGreaterThan(0);
    const given = typeArgumentsOf(symbol.valueDeclaration);
    const lines = onTensors.map(({ typeParameters, parameters: [first, ...rest], type }) => {
      const list = (nodes) => nodes.map((node) => textOf(node, given)).join(", ");
      const generic = typeParameters ? `<${list(typeParameters)}>` : "";
      return `${name}${generic}(this: ${list([first.type, ...rest])}): ${list([type])};`;
    });
    return `/** \`${signature.name}\`: ${summary}. */\n${lines.join("\n")}`;
  });
}

test("the declarations of the methods are current", async () => {
  const members = listOperations().flatMap(declarationsOf);
  const importLines = [...imports.keys()]
    .sort((a, b) => b.startsWith("@") - a.startsWith("@") || (a < b ? -1 : 1))
    .map((module) => `import type { ${[...imports.get(module)].sort().join(", ")} } from "${module}";`);
  const text = `// Generated from the operations by \`pnpm generate\`.

${importLines.join("\n")}

/** Each operation whose first argument is a tensor, with that tensor as \`this\`. */
export interface OperationMethods {
${members.join("\n")}
}`;
  await expect(await format(text, { ...(await resolveConfig(filepath)), filepath })).toMatchFileSnapshot(
    filepath,
  );
});
