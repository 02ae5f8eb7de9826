import { expect, test } from "vitest";
import { Code, GENERAL } from "../src/compiler/code.js";

test("operations are shared only if both their names and their inputs are the same", () => {
  const code = new Code();
  const values = Array.from({ length: 65 }, () => code.virtual(GENERAL, 64));
  const pure = (name, ...inputs) => code.pure(name, GENERAL, 64, { inputs, inMemory: 0 });
  const withConstant = pure("add 64", values[1]);
  expect(pure("add 64", values[1])).toBe(withConstant);
  expect(pure("add", values[64], values[1])).not.toBe(withConstant);
});
