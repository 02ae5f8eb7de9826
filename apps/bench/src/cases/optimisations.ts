// Each optimisation on and off.

import type { Optimisation } from "@samebit/core";
import type { Task } from "../protocol.js";
import type { Entry } from "../race.js";
import { ours, square, type Case } from "./case.js";
import { compareSettings } from "./settings.js";

function switched(
  id: string,
  title: string,
  task: Task,
  subject: Entry,
  names: readonly Optimisation[],
): Case {
  const others = names.map((name) => ({
    entry: { ...subject, label: "off:", environment: { SAMEBIT_OPT_DISABLE: name } },
    suffix: `, \`${name}\` on`,
  }));
  return compareSettings({ id, title, task, subject, others });
}

const ALL = ["window", "epilogue", "matrix", "narrowing-proof", "unroll"] as const;

export const optimisationCases: readonly Case[] = [
  switched(
    "optimisation-transformer",
    "transformer block",
    { kind: "transformer", m: 128 },
    ours("cpu"),
    ALL,
  ),
  switched(
    "optimisation-window",
    "transformer block, 4 tokens",
    { kind: "transformer", m: 4 },
    ours("vulkan"),
    ["window", "epilogue"],
  ),
  switched("optimisation-epilogue", "relu(x·a + b) of 2²²", { kind: "chain", m: 2 ** 22 }, ours("cpu"), [
    "epilogue",
  ]),
  switched("optimisation-matrix", "i8 512³", { ...square(512), dtype: "i8" }, ours("vulkan"), ["matrix"]),
  switched("optimisation-narrowing", "f16 sum of 2²²", { kind: "half-sum", m: 2 ** 22 }, ours("opencl"), [
    "narrowing-proof",
  ]),
  ...["cpu", "opencl"].map((backend) =>
    switched(
      `optimisation-unroll-${backend}`,
      "16-tap filter of 2²⁰",
      { kind: "filter", m: 2 ** 20 },
      ours(backend),
      ["unroll"],
    ),
  ),
];
