// A workload in job.yaml, and a backend that gets it wrong.

import { write } from "./cli.js";
import { faultyPlugin } from "./plugins.js";

export const JOB = `version: 1
inputs:
  a: { random: uniform, shape: [5, 530], seed: 1 }
  b: { random: uniform, shape: [530, 7], seed: 2 }
steps:
  - { name: centred, op: subtract, args: [a, 0.5] }
  - { name: scores, op: matmul, args: [centred, b] }
  - { name: weights, op: softmax, args: [scores] }
`;
write("job.yaml", JOB);

/** Element 9 of every read of 35 floats is three steps too large in magnitude. */
export const drifting = faultyPlugin(
  "drifting",
  `(device) => ({
  async read(buffer, offset, into) {
    await device.read(buffer, offset, into);
    if (into.length === 140) new Uint32Array(into.buffer, into.byteOffset)[9] += 3;
  },
})`,
  "<script>alert(1)</script>",
);
