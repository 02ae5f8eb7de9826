// A whole program over the built package, for Node, its worker threads and browsers. It never closes
// its device. The product is large enough for the workers.

import { cpu } from "@samebit/cpu-reference";
import { createEnvironment } from "@samebit/env-registry";
import { productKernel } from "./own-product.js";

export async function multiply(problem, operands) {
  const logs = [];
  const environment = createEnvironment({ source: { SAMEBIT_POOL_IDLE_MS: "600000" } });
  const probe = await cpu().probe({ environment, log: (_, message) => logs.push(message) });
  if (!probe.available) return probe;
  const device = await probe.adapters[0].open({ timeoutMs: 600_000 });
  const c = new Float32Array(problem.m * problem.n);
  const buffers = [...operands, c].map((values) => {
    const buffer = device.allocate(values.length * 4);
    device.write(buffer, 0, new Uint8Array(Float32Array.from(values).buffer));
    return { buffer, offsetBytes: 0, sizeBytes: buffer.sizeBytes };
  });
  const pipeline = await device.compile(productKernel(problem), { math: "strict" });
  for (let round = 0; round < 3; round++) {
    await device.submit([{ pipeline, buffers, scalars: new Uint32Array(), grid: [problem.n, problem.m, 1] }]);
  }
  await device.read(buffers[2].buffer, 0, new Uint8Array(c.buffer));
  return { c: [...c], threaded: logs.length > 0 };
}
