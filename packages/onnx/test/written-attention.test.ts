import { createRuntime, digest } from "@samebit/core";
import { cpu } from "@samebit/cpu-reference";
import { afterAll, expect, test } from "vitest";
import { loadModel } from "../src/index.js";
import { host, model, node } from "./build.js";

const runtime = await createRuntime({ backends: [cpu()] });
afterAll(() => runtime.close());

const noise = (shape, seed, type = "f32") =>
  host(
    type,
    shape,
    Array.from(
      { length: shape.reduce((a, b) => a * b, 1) },
      (_, at) => (Math.imul(at + seed, 2654435761) >> 8) / 2 ** 22,
    ),
  );

const SHAPES = { q: [2, 6, 4], k: [2, 4, 7], v: [2, 7, 3], mask: [2, 1, 7], scale: [] };
const DIVIDED = [node("Div", ["products", "scale"], "scaled"), node("Add", ["scaled", "mask"], "scores")];

/** Asking for the weights too keeps the nodes as they are written. */
async function compare({ between = DIVIDED, shapes = {}, softmax = { axis: -1 }, opset, mask }) {
  const { scale, ...inputs } = Object.fromEntries(
    Object.entries({ ...SHAPES, ...shapes }).map(([name, shape], at) => [name, noise(shape, 100 * at + 1)]),
  );
  mask?.(inputs.mask.data);
  const nodes = [
    node("MatMul", ["q", "k"], between.length > 0 ? "products" : "scores"),
    ...between,
    node("Softmax", ["scores"], "weights", softmax),
    node("MatMul", ["weights", "v"], "y"),
  ];
  using loaded = await loadModel(
    runtime,
    model({ opset, nodes, inputs, initializers: { scale }, outputs: ["y"] }),
  );
  const before = runtime.statistics().launchesIssued;
  const { y } = await loaded.run(inputs);
  await runtime.finish();
  const isFused = runtime.statistics().launchesIssued === before + 1;
  expect(await digest(y)).toBe(await digest((await loaded.run(inputs, { outputs: ["y", "weights"] })).y));
  return isFused;
}

test.each([
  ["a division and a mask", {}],
  ["a row that is all masked", { mask: (terms) => terms.fill(-Infinity, 5) }],
  [
    "the operands swapped",
    { between: [node("Mul", ["scale", "products"], "scaled"), node("Add", ["mask", "scaled"], "scores")] },
  ],
  ["nothing between the product and the softmax", { between: [] }],
])("attention with %s is one operation, with the bits of its nodes", async (_, given) => {
  expect(await compare(given)).toBe(true);
});

test.each([
  ["a softmax along another axis", { softmax: { axis: 1 } }],
  ["an old softmax, which takes two axes", { softmax: {}, opset: 11 }],
  ["a scale for each key", { shapes: { scale: [7] } }],
  ["a mask with more axes than the scores", { shapes: { mask: [3, 1, 1, 7] } }],
  ["keys that all heads share", { shapes: { k: [4, 7] } }],
])("attention with %s runs as it is written", async (_, given) => {
  expect(await compare(given)).toBe(false);
});
