import { createRuntime, digest, writeRows } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { afterAll, describe, expect, test, vi } from "vitest";
import { decodeModel } from "../dist/format/decode.js";
import { loadModel } from "../dist/index.js";
import { elementwise } from "../dist/operators/elementwise/index.js";
import { rewrite } from "../dist/program/rewrites.js";
import { host, model, node } from "./build.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

const x = host("f32", [2, 3], [1, 2, 3, 4, 5, 6]);
const ids = host("i64", [1], [1]);
const picking = model({
  inputs: { x: { type: "f32", shape: ["batch", 3] }, ids: { type: "i64", shape: ["count"] } },
  initializers: { w: host("f32", [3], [10, 20, 30]) },
  nodes: [
    node("Add", ["x", "w"], "sum"),
    node("Gather", ["sum", "ids"], "y"),
    node("Identity", ["w"], "weight"),
    node("Identity", ["x"], "same"),
  ],
  outputs: { y: { type: "f32", shape: ["count", 3] }, weight: {}, same: {} },
});

test("a model describes its inputs, outputs and nodes", async () => {
  using loaded = await loadModel(runtime, picking);
  expect(loaded.inputs).toMatchObject([
    { name: "x", type: "f32", shape: ["batch", 3] },
    { name: "ids", type: "i64", shape: ["count"] },
  ]);
  expect(loaded.outputs[0]).toMatchObject({ name: "y", type: "f32", shape: ["count", 3] });
  expect(loaded.nodes[0]).toMatchObject({ operator: "Add", inputs: ["x", "w"], outputs: ["sum"] });
  expect(loaded.batchDependentNodes).toEqual([]);
});

test("tensors and host values give one result, and any node's output can be had", async () => {
  using loaded = await loadModel(runtime, picking);
  const onDevice = { x: runtime.tensor(x.data, x.shape), ids: runtime.tensor(ids.data) };
  for (const inputs of [{ x, ids }, onDevice])
    expect(await (await loaded.run(inputs)).y.toArray()).toEqual([[14, 25, 36]]);
  const inner = await loaded.run(onDevice, { outputs: ["sum"] });
  expect(Object.keys(inner)).toEqual(["sum"]);
  expect([...(await inner.sum.read())]).toEqual([11, 22, 33, 14, 25, 36]);
  await expect(loaded.run(onDevice, { outputs: ["z"] })).rejects.toThrow(
    'no output "z"; the model gives "y"',
  );
});

test("writing to an output changes no weight and no input", async () => {
  using loaded = await loadModel(runtime, picking);
  const inputs = { x: runtime.tensor(x.data, x.shape), ids };
  const { weight, same } = await loaded.run(inputs);
  writeRows(weight, runtime.tensor([0, 0, 0]));
  writeRows(same, runtime.tensor([[0, 0, 0]]), { start: 1 });
  weight.dispose();
  expect(await (await loaded.run(inputs)).y.toArray()).toEqual([[14, 25, 36]]);
});

test.each([
  [{ x }, 'the input "ids" is missing. The model takes:\n- "x": f32 of shape ["batch", 3]'],
  [{ x, ids, id: ids }, 'there is no input "id"'],
  [{ x: host("f32", [3, 2], x.data), ids }, '"x" must be f32 of shape ["batch", 3], and is of shape [3, 2]'],
  [{ x: host("f64", x.shape, x.data), ids }, "and is a Float64Array"],
  [{ x: { shape: [1, 3], data: x.data }, ids }, "6 values for the shape [1, 3]"],
  [{ x, ids: runtime.tensor([1]) }, 'must be i64 (an i32 tensor) of shape ["count"], and is f32'],
  [{ x, ids: [1] }, "neither a tensor nor { shape, data }"],
  [{ x, ids, w: x }, '"w" has a value in the file, which a run cannot replace'],
])("a wrong input names what was expected: %#", async (inputs, message) => {
  using loaded = await loadModel(runtime, picking);
  await expect(loaded.run(inputs)).rejects.toMatchObject({
    code: "invalid-input",
    message: expect.stringContaining(message),
  });
});

test("an i64 that the device cannot hold is refused, not wrapped", async () => {
  using loaded = await loadModel(runtime, picking);
  await expect(loaded.run({ x, ids: host("i64", [1], [2n ** 32n + 1n]) })).rejects.toThrow(
    '4294967297 in "ids"',
  );
});

const copying = (input, outputs = ["y"]) =>
  model({ inputs: { x: input }, nodes: [node("Identity", ["x"], "y")], outputs });

test.each([
  [host("bool", [1], [2]), "not all 0 and 1"],
  [host("f32", Array(9).fill(1), [1]), "of 9 axes"],
])("host values that no tensor can hold are refused: %#", async (given, message) => {
  using loaded = await loadModel(runtime, copying({ type: given.type }));
  await expect(loaded.run({ x: given })).rejects.toMatchObject({
    code: "invalid-input",
    message: expect.stringContaining(message),
  });
});

test("a scalar input takes one element in any shape", async () => {
  using loaded = await loadModel(runtime, copying({ type: "i64", shape: [] }));
  expect(await (await loaded.run({ x: ids })).y.toArray()).toEqual([1]);
  await expect(loaded.run({ x: host("i64", [2], [1, 2]) })).rejects.toThrow("is of shape [2]");
});

test("an output that is listed twice is made once", async () => {
  await using own = await createRuntime({ backends: [cpu()] });
  using loaded = await loadModel(own, copying({ type: "f32" }, ["y", "y"]));
  for (const options of [{}, { outputs: ["y", "y"] }]) (await loaded.run({ x }, options)).y.dispose();
  await own.finish();
  expect(own.statistics().usedBytes).toBe(0);
  await expect(loaded.run({ x }, { outputs: "y" })).rejects.toMatchObject({ code: "invalid-input" });
});

test("an initializer that nothing reads is dropped, since it would keep the file in memory", () => {
  const bytes = model({
    initializers: { read: x, unread: x, readInVain: x },
    nodes: [node("Neg", ["read"], "y"), node("Neg", ["readInVain"], "z")],
    outputs: ["y"],
  });
  expect([...rewrite(decodeModel(bytes).model.graph).initializers.keys()]).toEqual(["read"]);
});

test.each(["Reshape", "Compress"])("inputs may be disposed while the run waits at %s", async (operator) => {
  const second = operator === "Reshape" ? runtime.tensor([-1n]) : runtime.tensor([true, true]);
  const bytes = model({
    inputs: { x: { type: "f32" }, second: { type: operator === "Reshape" ? "i64" : "bool" } },
    nodes: [node(operator, ["x", "second"], "all"), node("Add", ["all", "x"], "y")],
    outputs: ["y"],
  });
  using loaded = await loadModel(runtime, bytes);
  const inputs = { x: runtime.tensor([1, 2]), second };
  const running = loaded.run(inputs);
  for (const tensor of Object.values(inputs)) tensor.dispose();
  expect(await (await running).y.toArray()).toEqual([2, 4]);
});

test("dispose lets a run that has begun finish, and refuses later ones", async () => {
  const reading = model({
    inputs: { x: { type: "f32" }, shape: { type: "i64" } },
    initializers: { w: host("f32", [1], [1]) },
    nodes: [node("Reshape", ["x", "shape"], "flat"), node("Add", ["flat", "w"], "y")],
    outputs: ["y"],
  });
  const loaded = await loadModel(runtime, reading);
  const inputs = { x, shape: runtime.tensor([-1n]) };
  const running = loaded.run(inputs);
  loaded.dispose();
  expect(await (await running).y.toArray()).toEqual([2, 3, 4, 5, 6, 7]);
  await expect(loaded.run(inputs)).rejects.toMatchObject({ code: "disposed" });
});

describe("a cache that grows", () => {
  const [LAYERS, WIDTH] = [[0, 1, 2, 3, 4, 5], 16];
  const waves = (seed, ...shape) =>
    host(
      "f32",
      shape,
      Array.from({ length: shape.reduce((a, b) => a * b) }, (_, at) => Math.sin(seed + at * at) / 3),
    );
  /** Layers 4 and 5 differ from the others, each in one small thing. */
  const layer = (at) => [
    node("MatMul", [`x${at}`, `w${at}`], `q${at}`),
    node("Concat", [`past${at}`, `q${at}`], `present${at}`, { axis: 0 }),
    node("Gemm", [`q${at}`, `present${at}`], `s${at}`, { transB: 1, alpha: at === 4 ? 0.25 : 0.5 }),
    node("Mul", [`s${at}`, `scale${at}`], `t${at}`),
    node("Tanh", [`t${at}`], `p${at}`),
    node("MatMul", [`p${at}`, `present${at}`], `a${at}`),
    node("MatMul", [`a${at}`, `w${at}`], `b${at}`),
    node("Add", [`x${at}`, `b${at}`], `x${at + 1}`),
  ];
  const parts = {
    inputs: Object.fromEntries(
      ["x0", ...LAYERS.map((at) => `past${at}`)].map((name) => [name, { type: "f32" }]),
    ),
    initializers: Object.fromEntries(
      LAYERS.flatMap((at) => [
        [`w${at}`, waves(at, WIDTH, WIDTH)],
        [`scale${at}`, host("f32", [], [at === 5 ? 3 : 2])],
      ]),
    ),
  };
  const decoder = model({
    ...parts,
    nodes: LAYERS.flatMap(layer),
    outputs: ["x6", ...LAYERS.map((at) => `present${at}`)],
  });

  test("only the three kinds of attention are traced for a new token, and the bits are those of a whole trace", async () => {
    using loaded = await loadModel(runtime, decoder);
    const [attentions, residuals] = [vi.spyOn(elementwise.Tanh, "run"), vi.spyOn(elementwise.Add, "run")];
    let past = Object.fromEntries(LAYERS.map((at) => [`past${at}`, waves(at, 2, WIDTH)]));
    for (let token = 0; token < 6; token++) {
      const inputs = { x0: waves(token, 1, WIDTH), ...past };
      vi.clearAllMocks();
      const results = await loaded.run(inputs);
      if (token > 2) expect([attentions.mock.calls.length, residuals.mock.calls.length]).toEqual([3, 0]);
      using fresh = await loadModel(runtime, decoder);
      expect(await digest(results.x6)).toBe(await digest((await fresh.run(inputs)).x6));
      past = Object.fromEntries(LAYERS.map((at) => [`past${at}`, results[`present${at}`]]));
    }
    vi.restoreAllMocks();
  });

  test("random nodes in layers that are alike keep their own numbers", async () => {
    const noisy = (at) => [
      ...layer(at).slice(0, 2),
      node("RandomUniformLike", [`present${at}`], `noise${at}`),
      ...layer(at).slice(2),
    ];
    const noises = LAYERS.map((at) => `noise${at}`);
    const bytes = model({ ...parts, nodes: LAYERS.flatMap(noisy), outputs: ["x6", ...noises] });
    using loaded = await loadModel(runtime, bytes);
    for (const length of [1, 2, 3]) {
      const past = LAYERS.map((at) => [`past${at}`, waves(at, length, WIDTH)]);
      const results = await loaded.run({ x0: waves(0, 1, WIDTH), ...Object.fromEntries(past) });
      const digests = await Promise.all(noises.map((name) => digest(results[name])));
      expect(new Set(digests).size).toBe(LAYERS.length);
    }
  });
});
