// Whole models: four encoders of BERT's shape.

import type { Implementation } from "../harness.js";
import type { Encoder } from "../protocol.js";
import { onGpu, PROCESSORS, type Case } from "./case.js";
import { comparison, type Comparison } from "./comparison.js";

const bert = { kind: "encoder", heads: 12 } as const;
const ENCODERS: Record<string, Encoder> = {
  tiny: { ...bert, layers: 6, width: 48, batch: 1, tokens: 4 },
  sentence: { ...bert, layers: 6, width: 384, batch: 1, tokens: 32 },
  batch: { ...bert, layers: 6, width: 384, batch: 16, tokens: 128 },
  token: { ...bert, layers: 12, width: 768, batch: 1, tokens: 1 },
};

/** For compiled calls, by backend and encoder. */
const TARGETS: Record<string, Record<string, number>> = {
  cpu: { tiny: 0.5, token: 0.7 },
  vulkan: { batch: 0.8 },
};

/** A model as small as tiny can be faster on one thread. */
const ONNXRUNTIME: Implementation[] = [
  { label: "onnxruntime-node", library: "onnxruntime" },
  { label: "on one thread", library: "onnxruntime", threads: 1 },
];
const PYTORCH: Implementation[] = [{ label: "PyTorch", library: "cublas" }];

function rowsOf(subject: Implementation, peers: Implementation[], name: string): Comparison["rows"] {
  return [
    [{ ...subject, calls: "compiled" }, peers, TARGETS[subject.backend ?? ""]?.[name]],
    [{ ...subject, calls: "plain" }, peers],
  ];
}

export const encoderCases: readonly Case[] = PROCESSORS.flatMap((subject) =>
  Object.entries(ENCODERS).map(([name, tasks]) =>
    comparison({
      id: `encoder-${subject.backend ?? ""}-${name}`,
      title: `${name} encoder`,
      tasks,
      unit: "ms",
      rows: rowsOf(subject, ONNXRUNTIME, name),
    }),
  ),
);

/** The encoder with a target comes first, since a run under `--budget` may not reach the others. */
export const gpuEncoderCases: readonly Case[] = Object.entries(ENCODERS)
  .toSorted(([a], [b]) => Number(b === "batch") - Number(a === "batch"))
  .map(([name, tasks]) =>
    comparison({
      id: `gpu-encoder-${name}`,
      title: `${name} encoder`,
      tasks,
      unit: "ms",
      rows: ["vulkan", "opencl", "webgpu"].flatMap((backend) => rowsOf(onGpu(backend), PYTORCH, name)),
    }),
  );
