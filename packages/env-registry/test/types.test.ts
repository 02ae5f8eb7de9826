import { resolve } from "node:path";
import ts from "@samebit/vitest-config/typescript";
import { expect, test } from "vitest";

const source = `
  import * as r from "../dist/index.js";
  const about = { name: "X", group: "", description: "" };
  export const values = r.createEnvironment().read(r.defineSwitches({ module: "", switches: {
    on: r.flag({ ...about, default: false }),
    forced: r.flag(about),
    count: r.integer({ ...about, default: 1 }),
    mode: r.choice({ ...about, choices: ["a", "b"], default: "a" }),
    modes: r.choiceList({ ...about, choices: ["a", "b"], default: [] }),
    units: r.indexList(about),
    file: r.path(about),
  } }));`;

test("a value's type comes from its declaration", () => {
  const file = resolve("test/virtual.ts");
  const options = { strict: true, module: ts.ModuleKind.NodeNext, lib: ["lib.es2022.d.ts"], types: [] };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => (resolve(name) === file ? source : ts.sys.readFile(name));
  const program = ts.createProgram([file], options, host);
  const checker = program.getTypeChecker();
  const module = program.getSourceFile(file);
  const [values] = checker.getExportsOfModule(checker.getSymbolAtLocation(module));
  const types = checker
    .getTypeOfSymbol(values)
    .getProperties()
    .map((property) => [property.name, checker.typeToString(checker.getTypeOfSymbol(property))]);
  expect(program.getSemanticDiagnostics(module).map(({ messageText }) => messageText)).toEqual([]);
  expect(Object.fromEntries(types)).toEqual({
    on: "boolean",
    forced: "boolean | undefined",
    count: "number",
    mode: '"a" | "b"',
    modes: 'readonly ("a" | "b")[]',
    units: "readonly number[] | undefined",
    file: "string | undefined",
  });
});
