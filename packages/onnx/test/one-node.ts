// Models of one node, whose inputs are named `x0`, `x1`… and whose outputs `y0`, `y1`…

import { loadModel } from "../src/index.js";
import { model, node } from "./build.js";

/** Marks an input as an initializer. */
export const constant = (tensor) => ({ ...tensor, isConstant: true });

/** An input that is `undefined` is left out. `types` has one type for each output. */
export function oneNode(operator, given, attributes = {}, { opset = 21, types = [given[0].type] } = {}) {
  const named = given.map((tensor, at) => [tensor ? `x${at}` : "", tensor]);
  const those = (isConstant) =>
    Object.fromEntries(named.filter(([, tensor]) => tensor && !tensor.isConstant !== isConstant));
  const outputs = Object.fromEntries(types.map((type, at) => [`y${at}`, { type }]));
  const nodes = [
    node(
      operator,
      named.map(([name]) => name),
      Object.keys(outputs),
      attributes,
    ),
  ];
  return {
    bytes: model({ opset, nodes, inputs: those(false), initializers: those(true), outputs }),
    inputs: those(false),
  };
}

/** Gives `{ shape, data }` for each output. */
export async function runOnce(runtime, { bytes, inputs }) {
  using loaded = await loadModel(runtime, bytes);
  return await runtime.scope(async () => {
    const results = Object.values(await loaded.run(inputs));
    return Promise.all(results.map(async (tensor) => ({ shape: tensor.shape, data: await tensor.read() })));
  });
}
