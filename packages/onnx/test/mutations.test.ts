import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { available, isLong, onnxFolder } from "@samebit/drivers";
import { afterAll, expect, test } from "vitest";
import { mutant, outcomeOf } from "./mutations.js";

const COUNT = isLong ? 10_000 : 600;

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());

test.runIf(available("ONNX's node tests", onnxFolder(), "run pnpm drivers"))(
  "a damaged model gives a result or a typed error, and leaves no memory behind",
  { timeout: 600_000 },
  async () => {
    const counts = {};
    for (let seed = 0; seed < COUNT; seed++) {
      const { name, bytes } = mutant(seed);
      const outcome = await outcomeOf(runtime, bytes).catch((cause) => {
        throw new Error(`seed ${seed}, from ${name}`, { cause });
      });
      counts[outcome] = (counts[outcome] ?? 0) + 1;
    }
    // The damage reaches every stage.
    for (const outcome of ["ran", "load: damaged", "load: unsupported", "run: invalid-input"])
      expect(counts[outcome], outcome).toBeGreaterThan(COUNT / 30);
    expect(runtime.statistics().usedBytes).toBe(0);
  },
);
