import { cpu } from "@samebit/cpu-reference";
import { expect, test } from "vitest";
import { soak } from "../src/soak.js";
import { altered } from "./altered.js";

test.for([
  ["JavaScript objects", () => Array(2 ** 20).fill(0.5), true],
  ["native memory", () => Buffer.alloc(8 * 2 ** 20, 1), false],
])("the soak finds a backend that leaks %s, and says which it is", async ([, leak, inHeap]) => {
  const leaked = [];
  const leaky = altered(cpu(), (device) => ({
    read: (...args) => (leaked.push(leak()), device.read(...args)),
  }));
  const { flat, heapMiB } = await soak({ backends: [leaky] }, 5000);
  expect([flat, heapMiB.at(-1) - heapMiB[0] > 32]).toEqual([false, inHeap]);
});
