// No known input exhausts the root finder's iterations, so here it is given only one.

import { multiply, randomNormal } from "@samebit/core";
import { expect, test, vi } from "vitest";
import { eigh, lstsq, pinv, svd, svdvals } from "../src/index.js";
import { open } from "./runtimes.js";

vi.mock("../src/spectral/secular.js", async (original) => ({ ...(await original()), MAX_ITERATIONS: 1 }));

const runtime = await open();

test.each(Object.entries({ eigh, svd, svdvals, pinv, lstsq: (a) => lstsq(a, a) }))(
  "%s fails if a root is not found",
  async (name, operation) => {
    const a = multiply(
      randomNormal(runtime, [2, 6, 6], { seed: 1 }),
      runtime.tensor([0, 1], [2, 1, 1], { dtype: "f32" }),
    );
    const result = operation(a);
    for (const tensor of result.dtype ? [result] : Object.values(result)) {
      await expect(tensor.read()).rejects.toMatchObject({
        name: "LinalgError",
        code: "no-convergence",
        message: `${name}: the matrix a[1] did not converge`,
      });
    }
    await runtime.finish();
  },
);
