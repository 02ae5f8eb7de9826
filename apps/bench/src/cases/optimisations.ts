// Each optimisation on and off, in a program that gives it something to do.

import type { Optimisation } from "@samebit/core";
import type { Program, Task } from "../protocol.js";
import { samebit, square, type Case } from "./case.js";
import { compareSettings } from "./settings.js";

const program = (name: Program["name"], m: number): Program => ({ kind: "program", name, m });

function onAndOff(name: Optimisation, title: string, task: Task, backends: readonly string[]): Case[] {
  return backends.map((backend) =>
    compareSettings({
      id: `optimisation-${name}-${backend}`,
      title: `\`${name}\`: ${title}`,
      task,
      subject: samebit(backend),
      baseline: samebit(backend, { label: "off", environment: { SAMEBIT_OPT_DISABLE: name } }),
    }),
  );
}

export const optimisationCases: readonly Case[] = [
  ...onAndOff("window", "transformer block, 4 tokens", program("transformer", 4), ["native"]),
  ...onAndOff("epilogue", "relu(x·a + b) of 2²²", program("elementwise", 2 ** 22), ["native"]),
  ...onAndOff("prologue", "a row times scaled i8 weights of 4096²", program("quantised-product", 4096), [
    "native",
  ]),
  ...onAndOff("line-chain", "hand-written layer norm of 4096×1024", program("layer-norm", 4096), ["native"]),
];

/** These gain nothing on the devices measured so far, so they run only when they are named. */
export const extraOptimisationCases: readonly Case[] = [
  ...onAndOff("matrix", "i8 512³", { ...square(512), dtype: "i8" }, ["vulkan"]),
  ...onAndOff("narrowing-proof", "f16 sum of 2²²", program("half-sum", 2 ** 22), ["opencl"]),
  ...onAndOff("unroll", "16-tap filter of 2²⁰", program("filter", 2 ** 20), ["native", "cpu"]),
];
