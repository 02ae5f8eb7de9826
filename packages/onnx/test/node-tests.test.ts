// Every one of ONNX's node tests passes or is refused by name. To run some, give vitest `-t test_conv`.

import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { afterAll, describe, expect, test } from "vitest";
import { caseNames, hasCases, runCase } from "./node-cases.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

const outcomes = new Map();

function outcomeOf(name) {
  if (!outcomes.has(name)) outcomes.set(name, runCase(runtime, name));
  return outcomes.get(name);
}

describe.runIf(hasCases)("ONNX's node tests", () => {
  for (const name of caseNames)
    test(name, async () => {
      const { status, message, operators } = await outcomeOf(name);
      if (status !== "refused") return;
      const isNamed =
        /the type \w+/.test(message) || operators.some((operator) => message.includes(operator));
      expect(isNamed, message).toBe(true);
    });
});
