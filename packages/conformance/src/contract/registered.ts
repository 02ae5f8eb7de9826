// A backend's own matrix products, called directly, since core may prefer another kernel for a golden case.

import { buildKernel } from "@samebit/kernel/internal";
import { narrowBf16, narrowF16, operations, widenBf16, widenF16 } from "@samebit/kernel/ir";
import type { ElementType, Kernel, ScalarType } from "@samebit/kernel/ir";
import { productType } from "@samebit/generators";
import {
  MATMUL_CHUNK_LENGTH,
  type MatmulProblem,
  type MatrixLayout,
  type RegisteredKernel,
} from "@samebit/plugin-api";
import { expectElements, Unsupported, type Check } from "../check.js";
import { Random, times } from "../random.js";
import { download, upload, type Subject } from "../subject.js";
import { arrayTypes, ordinary, type Elements } from "../values.js";

const TYPES = ["f32", "f64", "f16", "bf16", "i32", "u32", "i8", "u8"] as const;
const SIZES = [
  { batches: 1, m: 1, n: 1, k: 1 },
  { batches: 1, m: 1, n: 21, k: 2 * MATMUL_CHUNK_LENGTH + 3 },
  { batches: 2, m: 9, n: 19, k: MATMUL_CHUNK_LENGTH + 9 },
  { batches: 1, m: 67, n: 70, k: 5 },
];
const EPILOGUE_COLUMNS = 16;

const narrowings: Partial<Record<ElementType, (value: number) => number>> = {
  f16: narrowF16,
  bf16: narrowBf16,
};
const widenings: Partial<Record<ElementType, (bits: number) => number>> = {
  f16: widenF16,
  bf16: widenBf16,
  i8: (bits) => (bits << 24) >> 24,
  u8: (bits) => bits & 0xff,
};

function problemsOf(type: ElementType): MatmulProblem[] {
  const dense = (rows: number, columns: number): MatrixLayout => ({
    offset: 0,
    batchStride: rows * columns,
    rowStride: columns,
    columnStride: 1,
  });
  // Transposed, padded, offset and shared by the batches.
  const awkward = (rows: number): MatrixLayout => ({
    offset: 3,
    batchStride: 0,
    rowStride: 1,
    columnStride: rows + 1,
  });
  return SIZES.flatMap(({ m, n, k, batches }) => [
    { type, batches, m, n, k, a: dense(m, k), b: awkward(k) },
    { type, batches, m, n, k, a: awkward(m), b: dense(k, n) },
  ]);
}

function placeOf(layout: MatrixLayout, batch: number, row: number, column: number): number {
  return layout.offset + batch * layout.batchStride + row * layout.rowStride + column * layout.columnStride;
}

function referenceProduct(
  { type, batches, m, n, k, ...layouts }: MatmulProblem,
  a: Elements,
  b: Elements,
): number[] {
  const signature = { operand: productType(type), result: productType(type) };
  const [add, mul] = [operations.add.meaning(signature), operations.mul.meaning(signature)];
  const fma = operations.fma.operands.includes(signature.result)
    ? operations.fma.meaning(signature)
    : (x: number, y: number, sum: number) => add(mul(x, y, 0), sum, 0);
  const [left, right] = [a, b].map((bits) => Array.from(bits, (value) => widenings[type]?.(value) ?? value));
  return times(batches * m * n, (at) => {
    const [batch, row, column] = [Math.floor(at / (m * n)), Math.floor(at / n) % m, at % n];
    let total = 0;
    for (let start = 0; start < k; start += MATMUL_CHUNK_LENGTH) {
      let sum = 0;
      for (let i = start; i < Math.min(k, start + MATMUL_CHUNK_LENGTH); i++) {
        sum = fma(
          left?.[placeOf(layouts.a, batch, row, i)] ?? 0,
          right?.[placeOf(layouts.b, batch, i, column)] ?? 0,
          sum,
        );
      }
      total = add(total, sum, 0);
    }
    return total;
  });
}

/** Negates C, so an element that is visited twice or never shows. */
function negation(type: ScalarType): Kernel {
  return buildKernel({ name: "negation", workgroupSize: 1 }, (k) => {
    const [c, n] = [k.output("c", type), k.scalar("n", "u32")];
    const start = k.workgroupId.x.mul(EPILOGUE_COLUMNS);
    k.for({ start, end: start.add(EPILOGUE_COLUMNS).min(n) }, (column) => {
      const at = k.workgroupId.y.mul(n).add(column);
      c.store(at, c.load(at).neg());
    });
  });
}

async function checkProduct(
  { device }: Subject,
  kernel: RegisteredKernel,
  problem: MatmulProblem,
  negated: boolean,
): Promise<void> {
  const { type, batches, m, n, k } = problem;
  const [random, sum] = [new Random(k), productType(type)];
  const operand = (layout: MatrixLayout, rows: number, columns: number): Elements => {
    const values = times(placeOf(layout, batches - 1, rows - 1, columns - 1) + 1, () =>
      ordinary(sum, random),
    );
    return new arrayTypes[type](values.map((value) => narrowings[type]?.(value) ?? value));
  };
  const [a, b, c] = [
    operand(problem.a, m, k),
    operand(problem.b, k, n),
    new arrayTypes[sum](batches * m * n).fill(7),
  ];
  const finish = negated ? await device.compile(negation(sum), { math: "strict" }) : undefined;
  const pipeline = await kernel.compile(
    problem,
    finish && { pipeline: finish, columnsPerWorkgroup: EPILOGUE_COLUMNS },
  );
  const buffers = [upload(device, a), upload(device, b), upload(device, c)] as const;
  await device.submit([
    { pipeline, buffers, scalars: Uint32Array.from(negated ? [n] : []), grid: [1, 1, 1] },
  ]);
  await download(device, buffers[2], c);
  for (const { buffer } of buffers) device.free(buffer);
  for (const done of [pipeline, finish]) done?.release?.();
  const expected = referenceProduct(problem, a, b).map((value) => (negated ? -value : value));
  expectElements(`the product of ${JSON.stringify(problem)}`, c, new arrayTypes[sum](expected));
}

export function registeredChecks(subject: Subject): Check[] {
  return (subject.device.registered ?? []).flatMap((kernel) =>
    TYPES.map((type) => ({
      name: `the registered kernel ${kernel.name} multiplies ${type}`,
      async run() {
        if (kernel.grants.length > 0)
          throw new Unsupported("it needs grants, so it need not give the reference bits");
        if (type === "f64" && !subject.capabilities.f64) throw new Unsupported("the device has no f64");
        const problems = problemsOf(type).filter((problem) => kernel.accepts(problem));
        if (problems.length === 0) throw new Unsupported("it accepts none of the kit's problems");
        for (const [at, problem] of problems.entries()) {
          await checkProduct(subject, kernel, problem, kernel.takesEpilogue && at % 2 === 1);
        }
      },
    })),
  );
}
