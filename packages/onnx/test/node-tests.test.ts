// Every one of ONNX's node tests passes or is refused by name. To run some, give vitest `-t test_conv`.

import { fileURLToPath } from "node:url";
import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { format, resolveConfig } from "prettier";
import { afterAll, describe, expect, test } from "vitest";
import { caseNames, hasCases, runCase } from "./node-cases.js";
import { countOf, isPlain, operatorTable } from "./operator-table.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

const outcomes = new Map();

function outcomeOf(name) {
  if (!outcomes.has(name)) outcomes.set(name, runCase(runtime, name));
  return outcomes.get(name);
}

async function allOutcomes() {
  const all = [];
  for (const name of caseNames) all.push(await outcomeOf(name));
  return all;
}

describe.runIf(hasCases)("ONNX's node tests", () => {
  for (const name of caseNames)
    test(name, async () => {
      const { status, message, operators } = await outcomeOf(name);
      if (status !== "refused") return;
      const isNamed =
        /the type \w+|opset \d+/.test(message) || operators.some((operator) => message.includes(operator));
      expect(isNamed, message).toBe(true);
    });

  test("at least 1,150 with plain types pass", async () => {
    expect(caseNames).toHaveLength(1765);
    expect(countOf((await allOutcomes()).filter(isPlain), "passed")).toBeGreaterThanOrEqual(1150);
  });

  test("the table of operators is current; `pnpm generate` writes it", async () => {
    const filepath = fileURLToPath(new URL("../../../docs/onnx-operators.md", import.meta.url));
    const text = await format(operatorTable(await allOutcomes()), {
      ...(await resolveConfig(filepath)),
      filepath,
    });
    await expect(text).toMatchFileSnapshot(filepath);
  });
});
