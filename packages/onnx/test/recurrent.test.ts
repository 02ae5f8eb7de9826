import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { afterAll, describe, expect, test } from "vitest";
import { loadModel } from "../dist/index.js";
import { float, host, model, node } from "./build.js";
import { runPeer } from "./peer.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

const GATES = { RNN: 1, GRU: 3, LSTM: 4 };
const [WIDTH, SIZE] = [5, 6];

let seed = 1;
const next = () => (seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5;
const random = (...shape) => host("f32", shape, Array.from({ length: shape.reduce((a, b) => a * b) }, next));

/** A model of one node. `optional` names the inputs that it has beyond X, W and R. */
function layer(operator, attributes, optional) {
  const [sides, rows] = [attributes.direction === "bidirectional" ? 2 : 1, GATES[operator] * SIZE];
  const weights = { W: [rows, WIDTH], R: [rows, SIZE], B: [2 * rows], P: [3 * SIZE] };
  const names = [
    "X",
    "W",
    "R",
    ...["B", "lens", "h", "c", "P"].map((name) => (optional.includes(name) ? name : "")),
  ];
  const input = names.slice(0, operator === "LSTM" ? 8 : 6);
  const outputs = ["Y", "Yh", "Yc"].slice(0, operator === "LSTM" ? 3 : 2);
  const fed = input.filter((name) => name && !weights[name]);
  const stored = input.filter((name) => weights[name]);
  const bytes = model({
    nodes: [node(operator, input, outputs, { hidden_size: SIZE, ...attributes })],
    inputs: Object.fromEntries(fed.map((name) => [name, { type: name === "lens" ? "i32" : "f32" }])),
    initializers: Object.fromEntries(stored.map((name) => [name, random(sides, ...weights[name])])),
    outputs,
  });
  function inputsFor(steps, lengths) {
    const batch = lengths.length;
    const [X, lens] = [random(steps, batch, WIDTH), host("i32", [batch], lengths)];
    const all = { X, lens, h: random(sides, batch, SIZE), c: random(sides, batch, SIZE) };
    return Object.fromEntries(fed.map((name) => [name, all[name]]));
  }
  return { bytes, inputsFor };
}

async function results(loaded, inputs) {
  const found = {};
  for (const [name, tensor] of Object.entries(await loaded.run(inputs))) {
    found[name] = { type: "f32", shape: tensor.shape, data: await tensor.read() };
    tensor.dispose();
  }
  return found;
}

async function run(bytes, inputs) {
  const loaded = await loadModel(runtime, bytes);
  return results(loaded, inputs).finally(() => loaded.dispose());
}

async function rearranged({ type, shape, data }, change) {
  const tensor = change(runtime.tensor(data, shape));
  return { type, shape: tensor.shape, data: await tensor.read() };
}

const ALL = ["B", "lens", "h", "c", "P"];
const bidirectional = { direction: "bidirectional" };
const parameters = (alphas, betas) => ({ activation_alpha: float(alphas), activation_beta: float(betas) });

describe("recurrent operators", () => {
  test.each([
    ["RNN", {}, [], 1],
    ["RNN", { ...bidirectional, activations: ["Relu", "Softsign"], clip: 0.4 }, ALL, 5],
    ["RNN", { ...bidirectional, activations: ["Elu", "Affine"], ...parameters([0.7, 0.5], [0.1]) }, ["h"], 3],
    ["GRU", { direction: "reverse", clip: 0.5 }, ALL, 5],
    ["GRU", { ...bidirectional, linear_before_reset: 1 }, ALL, 37],
    ["GRU", { activations: ["HardSigmoid", "ScaledTanh"], ...parameters([0.3, 0.8], [0.4, 1.5]) }, [], 2],
    ["LSTM", {}, ["B"], 67],
    ["LSTM", { ...bidirectional, clip: 0.3 }, ALL, 5],
    [
      "LSTM",
      { input_forget: 1, activations: ["Sigmoid", "LeakyRelu", "Softplus"], activation_alpha: [0.1] },
      ALL,
      3,
    ],
    ["LSTM", { activations: ["Sigmoid", "ThresholdedRelu", "Tanh"], activation_alpha: [0.1] }, ["c"], 2],
  ])("%s %j with %j matches onnxruntime over %i steps", async (operator, attributes, optional, steps) => {
    const { bytes, inputsFor } = layer(operator, attributes, optional);
    const inputs = inputsFor(steps, [steps - 1, steps, 0, 1]);
    const [found, expected] = [await run(bytes, inputs), await runPeer(bytes, inputs)];
    for (const [name, { shape, data }] of Object.entries(expected)) {
      expect(found[name].shape, name).toEqual(shape);
      expect(Math.max(...data.map((value, at) => Math.abs(value - found[name].data[at]))), name).toBeLessThan(
        2e-6,
      );
    }
  });

  test.each(Object.keys(GATES))(
    "%s gives a sequence the same bits alone, padded and in a batch",
    async (operator) => {
      const { bytes, inputsFor } = layer(operator, bidirectional, ALL);
      const inputs = inputsFor(35, [35, 3, 20, 9, 33]);
      // Nothing past the second sequence's end may reach a result.
      for (let step = 3; step < 35; step++)
        inputs.X.data.fill(NaN, (5 * step + 1) * WIDTH, (5 * step + 2) * WIDTH);
      const second = (values, steps) =>
        rearranged(values, (all) => {
          const ranges = all.shape.map((_, axis) =>
            axis === all.shape.length - 2 ? { start: 1, end: 2 } : {},
          );
          return all.slice(steps ? ranges.with(0, { end: steps }) : ranges);
        });
      const single = { lens: host("i32", [1], [3]) };
      for (const name of Object.keys(inputs)) single[name] ??= await second(inputs[name], name === "X" && 3);
      const [batched, alone] = [await run(bytes, inputs), await run(bytes, single)];
      for (const name of Object.keys(alone))
        expect(await second(batched[name], name === "Y" && 3)).toEqual(alone[name]);
    },
  );

  test("layout 1 has the same values, with the batch first", async () => {
    const [usual, turned] = [0, 1].map((layout) => {
      seed = 7;
      return layer("LSTM", { ...bidirectional, layout }, ALL);
    });
    const inputs = usual.inputsFor(3, [3, 2, 1, 3]);
    const turn = (values) =>
      rearranged(values, (all) =>
        all.transpose({ axes: [[0], [], [1, 0, 2], [2, 0, 1, 3]][all.shape.length - 1] }),
      );
    const given = {};
    for (const [name, values] of Object.entries(inputs)) given[name] = await turn(values);
    const [expected, found] = [await run(usual.bytes, inputs), await run(turned.bytes, given)];
    for (const name of Object.keys(expected)) expect(found[name]).toEqual(await turn(expected[name]));
  });

  test("thousands of steps compile no more than a hundred do, and leave no memory", async () => {
    const { bytes, inputsFor } = layer("LSTM", {}, ["B"]);
    const loaded = await loadModel(runtime, bytes);
    await results(loaded, inputsFor(127, [0]));
    const { compiles, usedBytes } = runtime.statistics();
    expect((await results(loaded, inputsFor(3001, [0]))).Y.shape).toEqual([3001, 1, 1, SIZE]);
    expect(runtime.statistics()).toMatchObject({ compiles, usedBytes });
    expect((await results(loaded, inputsFor(0, [0]))).Yh.data).toEqual(new Float32Array(SIZE));
    loaded.dispose();
  });

  test("mistakes are named", async () => {
    const { bytes, inputsFor } = layer("GRU", {}, ALL);
    await expect(run(bytes, inputsFor(2, [2, 3]))).rejects.toThrow(
      "sequence_lens[1] must lie between 0 and the 2",
    );
    await expect(run(bytes, { ...inputsFor(2, [2]), h: random(1, 2, SIZE) })).rejects.toThrow(
      "initial_h must be f32 [1, 1, 6], and is f32 [1, 2, 6]",
    );
    await expect(run(layer("RNN", { activations: ["Swish"] }, []).bytes)).rejects.toThrow(
      'activation "Swish"',
    );
    await expect(run(layer("RNN", { direction: "up" }, []).bytes)).rejects.toThrow('no direction "up"');
  });
});

describe("DynamicQuantizeLSTM", () => {
  const ROWS = 4 * SIZE;
  const filled = (type, shape, valueOf) => host(type, shape, Array.from(random(...shape).data, valueOf));

  /** Signed codes have 7 bits, since onnxruntime's sums of pairs saturate on some processors. */
  function quantised(type, scales, attributes, changes = {}) {
    const [sides] = scales;
    const codes = (depth) =>
      filled(type, [sides, depth, ROWS], (x) => (type === "u8" ? 128 + 255 * x : 127 * x));
    const scale = () => filled("f32", scales, (x) => (1 + x) / 200);
    const zero = () => filled(type, scales, () => (type === "u8" ? 120 : 0));
    const initializers = {
      ...{ W: codes(WIDTH), R: codes(SIZE), B: random(sides, 2 * ROWS), P: random(sides, 3 * SIZE) },
      ...{ Ws: scale(), Wz: zero(), Rs: scale(), Rz: zero(), ...changes },
    };
    const outputs = ["Y", "Yh", "Yc"];
    const names = ["X", "W", "R", "B", "lens", "h", "c", "P", "Ws", "Wz", "Rs", "Rz"];
    const bytes = model({
      nodes: [
        node("com.microsoft.DynamicQuantizeLSTM", names, outputs, { hidden_size: SIZE, ...attributes }),
      ],
      inputs: { X: { type: "f32" }, lens: { type: "i32" }, h: { type: "f32" }, c: { type: "f32" } },
      initializers,
      outputs: Object.fromEntries(outputs.map((name) => [name, { type: "f32" }])),
    });
    return { bytes, inputsFor: layer("LSTM", attributes, ALL).inputsFor };
  }

  test.each([
    ["u8", [2], bidirectional, 3, [3, 3]],
    ["i8", [1, ROWS], { direction: "reverse" }, 35, [33]],
  ])("of %s with %j scales matches onnxruntime", async (type, scales, attributes, steps, lengths) => {
    seed = 3;
    const { bytes, inputsFor } = quantised(type, scales, attributes);
    const inputs = inputsFor(steps, lengths);
    inputs.X.data.fill(9, lengths[0] * lengths.length * WIDTH);
    const [found, expected] = [await run(bytes, inputs), await runPeer(bytes, inputs)];
    for (const [name, { shape, data }] of Object.entries(expected)) {
      expect(found[name].shape, name).toEqual(shape);
      expect(Math.max(...data.map((value, at) => Math.abs(value - found[name].data[at]))), name).toBeLessThan(
        2e-6,
      );
    }
  });

  test("it depends on the batch, and a scale of the wrong shape is named", async () => {
    const { bytes, inputsFor } = quantised("i8", [1], {}, { Rs: random(1, 3) });
    using loaded = await loadModel(runtime, bytes);
    expect(loaded.batchDependentNodes).toHaveLength(1);
    await expect(loaded.run(inputsFor(2, [2]))).rejects.toThrow(
      "R_scale must be f32 [1, 24], and is f32 [1, 3]",
    );
  });
});
