import { cpu } from "@samebit/cpu-reference";
import { expect, test, vi } from "vitest";
import { add, createRuntime } from "../src/index.js";

test("a disposed tensor leaves nothing waiting for a finaliser", async () => {
  const runtime = await createRuntime({ backends: [cpu()] });
  const unregister = vi.spyOn(runtime.engine.claims.finaliser, "unregister");
  runtime.scope(() => void add(runtime.tensor(Float32Array.of(1)), 1));
  // It gives true only where it removed a registration.
  expect(unregister.mock.results.map(({ value }) => value)).toEqual([true, true]);
  await runtime.close();
});
