// onnxruntime, with all of its graph optimisations: onnxruntime-node, or on the backend `wasm`, onnxruntime-web.
// Weights, a product's B among them, are constants of the model, so that they are packed only once.

import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";
import { sampleIndices } from "../check.js";
import { encoderInput, encoderLayers, normParameters } from "../data.js";
import type { Affine, EncoderLayer, HostArray } from "../data.js";
import { paddingOf } from "../layers.js";
import { modelJob, runsOf } from "../models.js";
import type { Encoder, OnnxModel, Product, Setup, Task } from "../protocol.js";
import { checkInstalled, operandsOf, peers, type Job, type Library } from "./library.js";
import { INPUT, OnnxGraph } from "./onnx-model.js";

interface Session {
  run(feeds: object): Promise<Record<string, { data: Float32Array }>>;
  release(): Promise<void>;
}

interface Ort {
  env: { wasm: { numThreads: number } };
  InferenceSession: { create(model: Uint8Array | string, options: object): Promise<Session> };
  Tensor: new (values: ArrayBufferView, shape: readonly number[]) => object;
}

interface Ends {
  readonly input: HostArray;
  readonly output: string;
}

function addProduct(graph: OnnxGraph, { batch, transposeA, transposeB }: Product, b: string): string {
  if (!transposeA && !transposeB) return graph.node("MatMul", [INPUT, b]);
  if (batch !== undefined) throw new Error("it has no transposed batch");
  return graph.node("Gemm", [INPUT, b], { transA: transposeA ? 1 : 0, transB: transposeB ? 1 : 0 });
}

function addOperation(graph: OnnxGraph, task: Task, constants: readonly string[]): string {
  if (task.kind === "product") return addProduct(graph, task, constants[0] as string);
  if (task.kind === "conv") {
    const pads = Array<number>(4).fill(paddingOf(task));
    return graph.node("Conv", [INPUT, ...constants], { group: task.groups ?? 1, pads });
  }
  if (task.kind === "softmax") return graph.node("Softmax", [INPUT]);
  if (task.kind === "gelu") return graph.node("Gelu", [INPUT]);
  if (task.kind !== "layerNorm") throw new Error(`it does not run ${task.kind}`);
  const { weight, bias } = normParameters(task.n, (array) => graph.floats(array));
  return graph.node("LayerNormalization", [INPUT, weight, bias]);
}

/** Its binding copies each output into a new array. Only the samples are output, to spare it a copy that no other makes. */
function addSampledOperation(graph: OnnxGraph, task: Task): Ends {
  const [input, ...others] = operandsOf(task) as [HostArray, ...HostArray[]];
  const constants = others.map((array) => graph.floats(array));
  const flat = graph.node("Reshape", [addOperation(graph, task, constants), graph.integers([-1])]);
  return { input, output: graph.node("Gather", [flat, graph.integers(sampleIndices(task))]) };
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

const optionsFor = (threads: number): object => ({
  intraOpNumThreads: threads,
  graphOptimizationLevel: "all",
});

async function prepareModel(ort: Ort, task: OnnxModel, threads: number): Promise<Job> {
  const runs = await runsOf(task);
  const startMs = performance.now();
  const session = await ort.InferenceSession.create(runs.path, optionsFor(threads));
  return {
    openMs: performance.now() - startMs,
    ...modelJob<object>(runs, {
      wrap: ({ data, shape }) => new ort.Tensor(data, shape),
      run: (inputs) => session.run(inputs),
      read: (output) => (output as { data: Float32Array }).data,
      free: () => undefined,
    }),
    release: () => session.release(),
  };
}

async function prepare(ort: Ort, task: Task, threads: number): Promise<Job> {
  if (task.kind === "model") return prepareModel(ort, task, threads);
  const graph = new OnnxGraph();
  const { input, output } =
    task.kind === "encoder" ? addEncoder(graph, task) : addSampledOperation(graph, task);
  const session = await ort.InferenceSession.create(graph.encode(input.shape, output), optionsFor(threads));
  const feeds = { [INPUT]: new ort.Tensor(input.values, input.shape) };
  let last: ArrayLike<number> = [];
  return {
    run: async () => (last = (await session.run(feeds))[output]?.data ?? []),
    finish: () => Promise.resolve(),
    read: () => Promise.resolve(last),
    ...(task.kind !== "encoder" && {
      sample: (indices) => Promise.resolve(indices.map((index, at) => [index, last[at] ?? NaN])),
    }),
    release: () => session.release(),
  };
}

/** Its threads start with its first session, and it falls back to one where the engine has none. */
async function startThreads(ort: Ort, threads: number): Promise<void> {
  // Otherwise some of its functions are still in the engine's baseline code after the warm-up.
  setFlagsFromString("--no-liftoff");
  ort.env.wasm.numThreads = threads;
  await (await prepare(ort, { kind: "gelu", m: 1, n: 1 }, threads)).release();
  if (ort.env.wasm.numThreads !== threads) throw new Error("its threads did not start");
}

export async function open({ backend, threads = availableParallelism() }: Setup): Promise<Library> {
  const name = backend === "wasm" ? "onnxruntime-web" : "onnxruntime-node";
  const version = checkInstalled(name);
  const ort = peers(name) as Ort;
  if (backend === "wasm") await startThreads(ort, threads);
  return { about: `${name} ${version}, threads: ${threads}`, prepare: (task) => prepare(ort, task, threads) };
}
