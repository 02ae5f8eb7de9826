// onnxruntime-node, with all of its graph optimisations. Weights, a product's B among them, are constants of the
// model, so that they are packed only once.

import { availableParallelism } from "node:os";
import { encoderInput, encoderLayers, type Affine, type EncoderLayer, type HostArray } from "../data.js";
import type { Encoder, Setup, Task } from "../protocol.js";
import { asProduct, checkInstalled, operandsOf, peers, type Job, type Library } from "./library.js";
import { INPUT, OnnxGraph } from "./onnx-model.js";

interface Session {
  run(feeds: object): Promise<Record<string, { data: Float32Array }>>;
  release(): Promise<void>;
}

interface Ort {
  InferenceSession: { create(model: Uint8Array, options: object): Promise<Session> };
  Tensor: new (values: Float32Array, shape: number[]) => object;
}

interface Ends {
  readonly input: HostArray;
  readonly output: string;
}

function addProduct(graph: OnnxGraph, task: Task): Ends {
  const { transposeA = false, transposeB = false } = asProduct(task);
  const [a, b] = operandsOf(task) as [HostArray, HostArray];
  const attributes = { transA: Number(transposeA), transB: Number(transposeB) };
  return { input: a, output: graph.node("Gemm", [INPUT, graph.floats(b)], attributes) };
}

function addEncoder(graph: OnnxGraph, encoder: Encoder): Ends {
  const { batch, tokens, width, heads } = encoder;
  const byHead = graph.integers([batch, tokens, heads, width / heads]);
  const merged = graph.integers([batch, tokens, width]);
  const divisor = graph.floats({ values: Float32Array.of(Math.sqrt(width / heads)), shape: [] });

  const linear = (x: string, { weight, bias }: Affine<string>): string =>
    graph.node("Add", [graph.node("MatMul", [x, weight]), bias]);
  const addAndNormalise = (x: string, residual: string, { weight, bias }: Affine<string>): string =>
    graph.node("LayerNormalization", [graph.node("Add", [x, residual]), weight, bias]);

  function addLayer(x: string, layer: EncoderLayer<string>): string {
    const project = (affine: Affine<string>, perm: number[]): string =>
      graph.node("Transpose", [graph.node("Reshape", [linear(x, affine), byHead])], { perm });
    const scores = graph.node("MatMul", [
      project(layer.query, [0, 2, 1, 3]),
      project(layer.key, [0, 2, 3, 1]),
    ]);
    const attention = graph.node("Softmax", [graph.node("Div", [scores, divisor])]);
    const mixed = graph.node("MatMul", [attention, project(layer.value, [0, 2, 1, 3])]);
    const context = graph.node("Reshape", [graph.node("Transpose", [mixed], { perm: [0, 2, 1, 3] }), merged]);
    const attended = addAndNormalise(linear(context, layer.output), x, layer.attentionNorm);
    const hidden = graph.node("Gelu", [linear(attended, layer.expand)]);
    return addAndNormalise(linear(hidden, layer.contract), attended, layer.outputNorm);
  }
  const layers = encoderLayers(encoder, (array) => graph.floats(array));
  return { input: encoderInput(encoder), output: layers.reduce(addLayer, INPUT) };
}

async function prepare(ort: Ort, task: Task, threads: number): Promise<Job> {
  const graph = new OnnxGraph();
  const { input, output } = task.kind === "encoder" ? addEncoder(graph, task) : addProduct(graph, task);
  const options = { intraOpNumThreads: threads, graphOptimizationLevel: "all" };
  const session = await ort.InferenceSession.create(graph.encode(input.shape, output), options);
  const feeds = { [INPUT]: new ort.Tensor(input.values, input.shape) };
  let last: ArrayLike<number> = [];
  return {
    run: async () => (last = (await session.run(feeds))[output]?.data ?? []),
    finish: () => Promise.resolve(),
    read: () => Promise.resolve(last),
    release: () => session.release(),
  };
}

export function open({ threads = availableParallelism() }: Setup): Library {
  const about = checkInstalled("onnxruntime-node");
  const ort = peers("onnxruntime-node") as Ort;
  return { about, prepare: (task) => prepare(ort, task, threads) };
}
