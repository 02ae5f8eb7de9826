// Builds and runs a model of one node.

import { loadModel } from "../dist/index.js";
import { model, node } from "./build.js";

/** The file and its inputs. An input may be `undefined`, `outputs` is a count, and `to` is a type to cast f32 to. */
export function single(operator, { inputs, attributes, opset = 22, outputs = 1, to }) {
  const names = inputs
    .slice(0, inputs.findLastIndex(Boolean) + 1)
    .map((input, at) => (input ? `x${at}` : ""));
  const feeds = Object.fromEntries(inputs.flatMap((input, at) => (input ? [[names[at], input]] : [])));
  const results = Array.from({ length: outputs }, (_, at) => `y${at}`);
  const declared = Object.entries(feeds).map(([name, { type }]) => [name, { type }]);
  const cast = names.filter((name) => to && feeds[name]?.type === "f32");
  const nodes = [
    ...cast.map((name) => node("Cast", [name], `${name} cast`, { to })),
    node(
      operator,
      names.map((name) => (cast.includes(name) ? `${name} cast` : name)),
      results,
      attributes,
    ),
  ];
  return { bytes: model({ opset, nodes, inputs: Object.fromEntries(declared), outputs: results }), feeds };
}

/** Gives each output's `{ dtype, shape, data }`. */
export async function runSingle(runtime, operator, given) {
  const { bytes, feeds } = single(operator, given);
  const loaded = await loadModel(runtime, bytes);
  const tensors = Object.values(await loaded.run(feeds).finally(() => loaded.dispose()));
  try {
    return await Promise.all(
      tensors.map(async (y) => ({ dtype: y.dtype, shape: y.shape, data: await y.read() })),
    );
  } finally {
    for (const tensor of tensors) tensor.dispose();
  }
}
