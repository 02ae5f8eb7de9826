// Core's operations, through the public API, against digests that every backend has given.

import { digest, type Runtime } from "@samebit/core";
import { demand, once, Unsupported, type Check } from "../check.js";
import type { Subject } from "../subject.js";
import { goldenAreas, type GoldenArea } from "./areas.js";

interface GoldenResult {
  readonly name: string;
  readonly expected: string | undefined;
  digest(): Promise<string | undefined>;
}

/** Each golden result by name, with a way to compute its digest on a runtime. */
export function goldenResults(runtime: Runtime, { cases, digests }: GoldenArea): GoldenResult[] {
  return cases.flatMap((golden) => {
    const computed = once(async () => {
      const tensors = runtime.scope(() => golden.compute(runtime));
      try {
        return await Promise.all(tensors.map((tensor) => digest(tensor)));
      } finally {
        for (const tensor of tensors) tensor.dispose();
      }
    });
    return golden.names.map((name, at) => ({
      name,
      expected: digests[name],
      async digest() {
        if (name.includes("f64") && !runtime.device.capabilities.f64)
          throw new Unsupported("the device has no f64");
        return (await computed())[at];
      },
    }));
  });
}

export function goldenChecks({ runtime }: Subject): Check[] {
  const results = Object.values(goldenAreas).flatMap((area) => goldenResults(runtime, area));
  return results.map((result) => ({
    name: result.name,
    async run() {
      const [actual, expected] = [await result.digest(), result.expected];
      demand(
        expected !== undefined && actual === expected,
        `its digest is ${String(actual)}, not ${String(expected)}`,
      );
    },
  }));
}
