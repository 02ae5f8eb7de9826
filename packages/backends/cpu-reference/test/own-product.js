// A backend's own matrix product, for the tests of everything that handles one. It is the definition's three loops.

import { buildKernel } from "@samebit/kernel/internal";
import { computeType } from "@samebit/kernel/ir";

/** Launched with A, B and C, on a grid of n × m × batches. Each total passes through workgroup memory. */
export function productKernel({ type, m, n, k: depth, a, b }) {
  return buildKernel({ name: "product", workgroupSize: 1 }, (k) => {
    const [left, right, c] = [k.input("a", type), k.input("b", type), k.output("c", computeType(type))];
    const total = k.shared("total", c.element, 1);
    const { x: column, y: row, z: batch } = k.workgroupId;
    const at = ({ offset, batchStride, rowStride, columnStride }, i, j) =>
      batch.mul(batchStride).add(i.mul(rowStride)).add(j.mul(columnStride)).add(offset);
    total.store(0, 0);
    k.for({ end: depth, step: 512 }, (start) => {
      const sum = k.variable(k.constant(c.element, 0));
      k.for({ start, end: start.add(512).min(depth) }, (i) =>
        sum.set(left.load(at(a, row, i)).fma(right.load(at(b, i, column)), sum.get())),
      );
      total.store(0, total.load(0).add(sum.get()));
    });
    c.store(batch.mul(m).add(row).mul(n).add(column), total.load(0));
  });
}

/** The members that give a device such a product, which takes an epilogue. */
export function ownProduct(device) {
  const submit = device.submit.bind(device);
  async function compile(problem, epilogue) {
    const { batches, m, n } = problem;
    const product = await device.compile(productKernel(problem), { math: "strict" });
    const finish = (buffers, scalars) => {
      const grid = [Math.ceil(n / epilogue.columnsPerWorkgroup), batches * m, 1];
      return { pipeline: epilogue.pipeline, buffers: buffers.slice(2), scalars, grid };
    };
    return {
      launchesOf: ({ buffers, scalars }) => [
        {
          pipeline: product,
          buffers: buffers.slice(0, 3),
          scalars: new Uint32Array(),
          grid: [n, m, batches],
        },
        ...(epilogue ? [finish(buffers, scalars)] : []),
      ],
    };
  }
  const accepts = ({ type }) => type !== "bool";
  return {
    registered: [{ operation: "matmul", name: "loops", grants: [], takesEpilogue: true, accepts, compile }],
    submit: (launches) =>
      submit(launches.flatMap((launch) => launch.pipeline.launchesOf?.(launch) ?? launch)),
  };
}
