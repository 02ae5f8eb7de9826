// One-node models over seeded inputs, run here and on onnxruntime.

import { expect } from "vitest";
import { loadModel } from "../src/index.js";
import { host, model, node } from "./build.js";
import { runPeer } from "./peer.js";

/** Makers of seeded tensors. */
export function seeded(seed) {
  let state = seed;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const filled = (type, shape, value) =>
    host(type, shape, Array.from({ length: shape.reduce((a, b) => a * b, 1) }, value));
  return {
    floats: (...shape) => filled("f32", shape, () => 2 * next() - 1),
    whole: (type, shape, end, start = 0) =>
      filled(type, shape, () => start + Math.floor(next() * (end - start))),
  };
}

/** `inputs` are by position. Those at `constants` become initializers. An empty name leaves an output out. */
export function oneNode(operator, inputs, attributes, { outputs = ["y"], constants = [], opset = 23 } = {}) {
  const named = inputs.flatMap((input, at) => (input ? [[`x${at}`, input, constants.includes(at)]] : []));
  const feeds = Object.fromEntries(named.filter(([, , isConstant]) => !isConstant));
  const bytes = model({
    opset,
    nodes: [
      node(
        operator,
        inputs.map((input, at) => (input ? `x${at}` : "")),
        outputs,
        attributes,
      ),
    ],
    inputs: Object.fromEntries(
      Object.entries(feeds).map(([name, { type, shape }]) => [name, { type, shape }]),
    ),
    initializers: Object.fromEntries(named.filter(([, , isConstant]) => isConstant)),
    // onnxruntime infers no type for the scores.
    outputs: Object.fromEntries(
      outputs.filter(Boolean).map((name) => [name, name === "scores" ? { type: "f32" } : {}]),
    ),
  });
  return { bytes, feeds };
}

export async function runHere(runtime, { bytes, feeds }) {
  using loaded = await loadModel(runtime, bytes);
  const results = {};
  for (const [name, tensor] of Object.entries(await loaded.run(feeds))) {
    results[name] = { type: tensor.dtype, shape: [...tensor.shape], data: await tensor.read() };
    tensor.dispose();
  }
  return results;
}

/** `counts` leaves out the elements that the operator does not define. */
export async function expectLikePeer(runtime, made, counts = () => true) {
  const [ours, theirs] = [await runHere(runtime, made), await runPeer(made.bytes, made.feeds)];
  for (const [name, { shape, data }] of Object.entries(theirs)) {
    expect(ours[name].shape, name).toEqual(shape);
    const errors = Array.from(data, (value, at) =>
      counts(name, at) ? Math.abs(ours[name].data[at] - value) / (1 + Math.abs(value)) : 0,
    );
    expect(
      errors.reduce((a, b) => Math.max(a, b), 0),
      name,
    ).toBeLessThan(2e-5);
  }
}
