// Real ONNX files on real inputs, beside onnxruntime-node.

import type { Implementation } from "../harness.js";
import type { OnnxModel } from "../protocol.js";
import { native, type Case } from "./case.js";
import { comparison } from "./comparison.js";
import { alsoOnOneThread, onnxNode } from "./encoders.js";
import { compareMemory } from "./growth.js";
import { compareFirstResults } from "./settings.js";

const model = (name: OnnxModel["name"], sentences?: number): OnnxModel => ({
  kind: "model",
  name,
  sentences,
});

function speed(id: string, title: string, tasks: OnnxModel, peers: Implementation[], target?: number): Case {
  return comparison({ id: `onnx-speed-${id}`, title, tasks, unit: "ms", rows: [[native, peers, target]] });
}

const LOADED = [
  ["minilm", "MiniLM"],
  ["minilm-int8", "int8 MiniLM"],
  ["resnet18", "ResNet-18"],
  ["magika", "Magika"],
  ["silero", "Silero VAD"],
  ["distilgpt2", "distilgpt2"],
] as const;

export const modelCases: readonly Case[] = [
  speed("minilm-1", "MiniLM, one sentence", model("minilm"), [onnxNode], 1),
  speed("minilm-32", "MiniLM, 32 sentences", model("minilm", 32), [onnxNode], 1),
  speed("int8-1", "int8 MiniLM, one sentence", model("minilm-int8"), alsoOnOneThread(onnxNode), 0.8),
  speed("int8-32", "int8 MiniLM, 32 sentences", model("minilm-int8", 32), [onnxNode], 0.8),
  speed("resnet18", "ResNet-18, one image", model("resnet18"), [onnxNode], 0.8),
  speed("magika", "Magika, one file", model("magika"), alsoOnOneThread(onnxNode), 0.8),
  speed("silero", "Silero VAD, one frame", model("silero"), alsoOnOneThread(onnxNode), 0.8),
  speed("distilgpt2", "distilgpt2, one token", model("distilgpt2"), [onnxNode]),
];

export const modelLoadingCases: readonly Case[] = [
  ...LOADED.flatMap(([name, title]) =>
    (["warm", "empty"] as const).map((caches) =>
      compareFirstResults({
        id: `onnx-first-${caches}-${name}`,
        title: `${title}, first result with ${caches} caches`,
        task: model(name),
        subject: native,
        baseline: onnxNode,
        keepsCaches: caches === "warm",
        // At most twice the time.
        target: 0.5,
      }),
    ),
  ),
  // At most 1.25 times the memory.
  ...LOADED.map(([name, title]) =>
    compareMemory(`onnx-memory-${name}`, title, model(name), native, onnxNode, 0.8),
  ),
  compareMemory("onnx-memory-batch", "MiniLM, 32 sentences", model("minilm", 32), native, onnxNode, 0.8),
];
