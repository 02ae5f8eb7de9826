// The system's lavapipe. Debian 12's splits `fma`, so every product on it runs through the emulation.

import { available, systemLavapipe } from "@samebit/drivers";
import { describe, test } from "vitest";
import { LONG, SMALL, special } from "./cases.js";
import { candidatesFor, exactOnes, expectExact, openRig, problem } from "./rig.js";

const manifest = systemLavapipe();
if (manifest) process.env.VK_DRIVER_FILES = manifest;
const present = available("matmul on the system's lavapipe", manifest, "install mesa-vulkan-drivers");
const rig = present ? await openRig("vulkan") : undefined;

describe.runIf(rig)("the system's lavapipe", () => {
  test("its defaults are exact", async () => {
    for (const given of [...SMALL, ...LONG, special()]) await expectExact(rig, given);
  });

  test("all its variants are exact, and split-K too", async () => {
    const given = problem({ m: 19, n: 21, k: 1030 });
    const split = candidatesFor(rig, given, { splitK: true })[0];
    for (const candidate of [...exactOnes(candidatesFor(rig, given)), split])
      await expectExact(rig, given, candidate);
  });
});
