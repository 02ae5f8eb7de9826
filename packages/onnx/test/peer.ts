// onnxruntime, as an independent oracle.

import { InferenceSession, Tensor } from "onnxruntime-node";

const PEER_TYPES = {
  ...{ f32: "float32", f64: "float64", f16: "float16", i64: "int64", i32: "int32", u32: "uint32" },
  ...{ i8: "int8", u8: "uint8", bool: "bool" },
};

/** Takes a model's bytes or path. Its `run` takes and gives `{ type, shape, data }` by name. */
export async function openPeer(source) {
  const options = { graphOptimizationLevel: "disabled", intraOpNumThreads: 1, logSeverityLevel: 4 };
  const session = await InferenceSession.create(source, options);
  async function run(inputs) {
    const feeds = Object.entries(inputs).map(([name, { type, shape, data }]) => [
      name,
      new Tensor(PEER_TYPES[type], data, shape),
    ]);
    const results = Object.entries(await session.run(Object.fromEntries(feeds)));
    const typeOf = (peerType) => Object.keys(PEER_TYPES).find((type) => PEER_TYPES[type] === peerType);
    return Object.fromEntries(
      results.map(([name, { type, dims, data }]) => [name, { type: typeOf(type), shape: dims, data }]),
    );
  }
  return { run, [Symbol.asyncDispose]: () => session.release() };
}

export async function runPeer(source, inputs) {
  await using peer = await openPeer(source);
  return await peer.run(inputs);
}
