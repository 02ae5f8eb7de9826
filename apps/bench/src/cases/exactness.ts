// What exactness costs: the same work under each grant that trades bits for speed.

import type { Implementation } from "../harness.js";
import type { Task } from "../protocol.js";
import { onGpu, PROCESSORS, square, type Case } from "./case.js";
import { comparison } from "./comparison.js";
import type { Unit } from "./row.js";

const fastMath = (exact: Implementation): Implementation => ({
  ...exact,
  label: "`fast-math`",
  grants: ["fast-math"],
});
const onMatrixUnits = (exact: Implementation): Implementation => ({
  ...exact,
  label: "matrix units, as f16",
  grants: ["accumulation-order", "operand-rounding-f16"],
  matrixUnits: true,
});

function cost(
  id: string,
  title: string,
  tasks: Task,
  unit: Unit,
  subjects: readonly Implementation[],
  relax = fastMath,
): Case {
  return comparison({
    id,
    title: `exact ${title}`,
    tasks,
    unit,
    rows: subjects.map((exact) => [exact, [relax(exact)]]),
  });
}

export const exactnessCases: readonly Case[] = [
  cost("exact-product", "1024³", square(1024), "GFLOP/s", PROCESSORS),
  cost("exact-softmax", "softmax 2048²", { kind: "softmax", m: 2048, n: 2048 }, "GB/s", PROCESSORS),
];

export const gpuExactnessCases: readonly Case[] = [
  cost("gpu-exact-product", "4096³", square(4096), "GFLOP/s", [onGpu("vulkan")]),
  cost("gpu-exact-units", "4096³", square(4096), "GFLOP/s", [onGpu("vulkan")], onMatrixUnits),
];
