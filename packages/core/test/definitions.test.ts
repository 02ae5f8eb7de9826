// What derives from an operation's definition.

import { expect, test } from "vitest";
import * as samebit from "../src/index.js";
import { compiled } from "./backends.js";

const { inferDataType, inferTypes, listOperations, silu, zeros } = samebit;
const f32 = (...shape) => ({ dtype: "f32", shape });

test("every option of every operation refuses a value of another kind", async () => {
  const runtime = await compiled.open();
  const x = zeros(runtime, [2, 2]);
  const samples = {
    tensor: x,
    operand: x,
    tensors: [x],
    shape: [2],
    integers: [4],
    scalar: 1,
    number: 1,
    length: 1,
    dtype: "f32",
  };
  let checked = 0;
  for (const { name, takesRuntime, parameters, options = {} } of listOperations()) {
    const given = Object.values(parameters).map((kind) => samples[kind] ?? (name === "arange" ? 1 : []));
    for (const option of Object.keys(options)) {
      for (const value of ["no", null, {}]) {
        const call = () => samebit[name](...(takesRuntime ? [runtime] : []), ...given, { [option]: value });
        expect(call).toThrow(
          expect.objectContaining({
            code: "invalid-argument",
            message: expect.stringContaining(`${name}: \`${option}\` is `),
          }),
        );
        checked++;
      }
    }
  }
  expect(checked).toBeGreaterThan(100);
});

test("types are inferred with no device, by the operations' own rules", () => {
  expect(
    inferTypes("matmul", [f32(5, 2, 3), f32(4, 3), { transposeB: true, c: f32(4), matrixUnits: true }]),
  ).toEqual([f32(5, 2, 4)]);
  expect(inferTypes("topK", [f32(2, 9), 3])).toEqual([f32(2, 3), { dtype: "i32", shape: [2, 3] }]);
  expect(inferTypes("silu", [{ dtype: "f16", shape: [2] }])).toEqual([{ dtype: "f16", shape: [2] }]);
  expect(inferTypes("zeros", [[2 ** 31 - 1], { dtype: "f64" }])).toEqual([
    { dtype: "f64", shape: [2 ** 31 - 1] },
  ]);
  expect(inferDataType([1, 2], [2, 1], { dtype: "f32" })).toEqual(f32(2, 1));
  expect(() => inferTypes("add", [f32(2), f32(3)])).toThrow("add: the shapes [2] and [3] do not broadcast");
  expect(() => inferTypes("digest", [f32(2)])).toThrow('no operation "digest"');
  expect(() => inferDataType([0.5], [1], { dtype: "i32" })).toThrow("0.5 is not a value of i32");
});

test("a composite operation is one call: of its own name, grants and log line, and with nothing left behind", async () => {
  const lines = [];
  const runtime = await compiled.open({
    environment: { SAMEBIT_LOG_CALLS: "1", SAMEBIT_EXPLAIN: "1" },
    log: (line) => lines.push(line),
  });
  const x = runtime.tensor([1, 2], [2], { dtype: "f16" });
  const whole = runtime.tensor(Int32Array.of(1));
  expect(() => silu(whole)).toThrow("silu: the type must be one of");
  const y = silu(x, { grants: { "cross-kernel-contraction": "a test" } });
  await y.read();
  for (const tensor of [x, whole, y]) tensor.dispose();
  expect(lines.slice(0, 3)).toEqual([
    "samebit-call cpu silu f16[2]",
    "samebit-explain silu cpu window applied exact",
    'samebit-explain silu cpu epilogue applied granted=cross-kernel-contraction reason="a test"',
  ]);
  expect(runtime.statistics()).toMatchObject({ launchesIssued: 1, usedBytes: 0 });
});
