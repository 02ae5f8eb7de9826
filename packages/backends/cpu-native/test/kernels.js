// Kernels whose effects are easy to foresee, and that take as long as a test wants.

import { buildKernel } from "@samebit/kernel/internal";

const serial = (name, body) => buildKernel({ name, workgroupSize: 1 }, body);

/** Each workgroup steps a generator on its own element, `rounds` times. */
export const churn = serial("churn", (k) => {
  const [x, rounds] = [k.output("x", "u32"), k.scalar("rounds", "u32")];
  const state = k.variable(x.load(k.workgroupId.x));
  k.for(rounds, () => state.set(state.get().mul(1664525).add(1013904223)));
  x.store(k.workgroupId.x, state.get());
});

export function churned(state, rounds) {
  for (let round = 0; round < rounds; round++) state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state;
}

/** Reads far from where it writes, so it goes wrong if it starts before the launch ahead has ended. */
export const mirror = serial("mirror", (k) => {
  const [from, to, last] = [k.input("from", "u32"), k.output("to", "u32"), k.scalar("last", "u32")];
  to.store(k.workgroupId.x, from.load(last.sub(k.workgroupId.x)).add(1));
});

/** Adds 1 to the element of each workgroup of a grid. */
export const tally = serial("tally", (k) => {
  const [x, width, height] = [k.output("x", "u32"), k.scalar("width", "u32"), k.scalar("height", "u32")];
  const at = k.workgroupId.z.mul(height).add(k.workgroupId.y).mul(width).add(k.workgroupId.x);
  x.store(at, x.load(at).add(1));
});

/** Runs for years. Its bounds come from memory, where the first element must be large. */
export const endless = serial("endless", (k) => {
  const x = k.output("x", "u32");
  k.for(x.load(0), (i) => k.for(x.load(0), (j) => x.store(1, x.load(1).mul(i).add(j))));
});
