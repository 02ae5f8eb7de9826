// Single operations beside the peers', with the project's targets.

import type { Product, Task } from "../protocol.js";
import type { Implementation } from "../harness.js";
import { onGpu, PROCESSORS, samebit, square, type Case, type Context } from "./case.js";
import { comparison } from "./comparison.js";
import { bytesOf } from "./row.js";

const [cpu, pocl] = PROCESSORS;
const tfjs: Implementation[] = [
  { label: "TensorFlow.js", library: "tfjs", backend: "wasm" },
  { label: "TensorFlow.js with threads", library: "tfjs", backend: "wasm-threads" },
];
const wasm: Implementation[] = [...tfjs, { label: "jax-js", library: "jax", backend: "wasm" }];
const tfjsGpu: Implementation = { label: "TensorFlow.js WebGPU", library: "tfjs", backend: "webgpu" };
const webPeers: Implementation[] = [tfjsGpu, { label: "jax-js WebGPU", library: "jax", backend: "webgpu" }];
const openblas: Implementation = { label: "OpenBLAS", library: "openblas" };
const onnx: Implementation = { label: "onnxruntime-node", library: "onnxruntime" };
const clblast: Implementation = { label: "CLBlast", library: "clblast", device: "cpu" };
const cublas: Implementation = { label: "cuBLAS", library: "cublas" };

const gemv = (size: number): Product => ({ kind: "product", m: size, n: 1, k: size });
const softmax = (size: number): Task => ({ kind: "softmax", m: size, n: size });

/** A quick run takes three of them. */
const deepbench =
  (fits: (product: Product) => boolean) =>
  (context: Context): Product[] =>
    context.deepbench.filter(fits).slice(0, context.quick ? 3 : undefined);

export const processorCases: readonly Case[] = [
  comparison({
    id: "cpu-64",
    title: "64³ with the read",
    tasks: { ...square(64), mode: "read" },
    unit: "µs",
    rows: [[cpu, tfjs, 1]],
  }),
  comparison({
    id: "cpu-256",
    title: "256³",
    tasks: square(256),
    rows: [
      [cpu, wasm],
      [pocl, [openblas, onnx]],
    ],
  }),
  comparison({
    id: "cpu-1024",
    title: "1024³",
    tasks: square(1024),
    rows: [
      [cpu, wasm, 2],
      [pocl, [openblas, onnx, clblast]],
    ],
  }),
  comparison({ id: "cpu-1025", title: "1025³", tasks: square(1025), rows: [[cpu, tfjs]] }),
  comparison({
    id: "cpu-2048",
    title: "2048³",
    tasks: square(2048),
    rows: [
      [pocl, [onnx], 1],
      [cpu, [openblas, onnx]],
    ],
  }),
  comparison({
    id: "cpu-2048-new-b",
    title: "2048³, B packed each time",
    tasks: { ...square(2048), mode: "new-b" },
    rows: [[pocl, [openblas], 0.8]],
  }),
  comparison({ id: "cpu-4097", title: "4097³", tasks: square(4097), rows: [[pocl, [openblas]]] }),
  comparison({
    id: "cpu-deepbench",
    title: "DeepBench under 1 GFLOP",
    tasks: deepbench(({ m, n, k }) => 2 * m * n * k < 1e9),
    rows: [
      [pocl, [openblas]],
      [cpu, [openblas]],
    ],
  }),
  comparison({
    id: "cpu-gemv",
    title: "GEMV 4096²",
    tasks: gemv(4096),
    unit: "GB/s",
    rows: [
      [cpu, wasm, 1],
      [pocl, [openblas]],
    ],
  }),
  comparison({
    id: "cpu-softmax",
    title: "softmax 4096²",
    tasks: softmax(4096),
    unit: "GB/s",
    rows: [[cpu, wasm, 1]],
  }),
  comparison({
    id: "cpu-search",
    title: "best 10 of 1,000,000×384",
    tasks: { kind: "search", m: 1_000_000, k: 384 },
    unit: "GB/s",
    rows: [[cpu, [{ ...openblas, label: "OpenBLAS, `sgemv` alone" }], 0.7]],
  }),
  comparison({
    id: "cpu-queue",
    title: "queuing one product",
    tasks: { ...square(16), mode: "queue" },
    unit: "µs",
    rows: [[samebit("webgpu"), [tfjsGpu], 1]],
  }),
  comparison({
    id: "cpu-webgpu-512",
    title: "512³",
    tasks: square(512),
    rows: [[samebit("webgpu"), webPeers]],
  }),
];

const [vulkan, opencl, webgpu] = [onGpu("vulkan"), onGpu("opencl"), onGpu("webgpu")];
const copy: Task = { kind: "copy", m: 8192, n: 8192 };
const copies: Implementation[] = [
  { ...cublas, label: "PyTorch's copy", task: copy },
  // Its own process, since a process holds one task at a time.
  { ...vulkan, label: "Samebit's copy", task: copy, environment: { SAMEBIT_LOG_LEVEL: "warn" } },
];

export const gpuCases: readonly Case[] = [
  comparison({
    id: "gpu-4096",
    title: "4096³",
    tasks: square(4096),
    rows: [
      [vulkan, [cublas], 0.8],
      [webgpu, webPeers, 1.5],
      [opencl, [{ ...clblast, device: "gpu" }], 1.2],
    ],
  }),
  comparison({
    id: "gpu-f16",
    title: "f16 4096³ on matrix units",
    tasks: { ...square(4096), dtype: "f16" },
    rows: [[{ ...vulkan, grants: ["accumulation-order"], matrixUnits: true }, [cublas], 0.5]],
  }),
  comparison({
    id: "gpu-gemv",
    title: "GEMV 8192²",
    tasks: gemv(8192),
    unit: "GB/s",
    rows: [[vulkan, copies, 0.75]],
  }),
  comparison({
    id: "gpu-softmax",
    title: "softmax 8192²",
    tasks: softmax(8192),
    unit: "GB/s",
    rows: [[vulkan, copies, 0.75]],
  }),
  ...[4095, 4097].map((size) =>
    comparison({ id: `gpu-${size}`, title: `${size}³`, tasks: square(size), rows: [[vulkan, [cublas]]] }),
  ),
  comparison({
    id: "gpu-deepbench",
    title: "DeepBench",
    // Vulkan devices seldom have a larger buffer.
    tasks: deepbench((product) => bytesOf(product) < 2 ** 32),
    rows: [[vulkan, [cublas], 0.6]],
  }),
];
