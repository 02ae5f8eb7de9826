// A check of one compiled GEMM kernel whose result no specification vouches for: floats under a compiler that is
// free to reassociate, and integers on matrix units, which drivers have advertised and got wrong.
//
// The kernel may end in an epilogue that the host cannot compute, so it runs twice on a small product. Once the
// totals start as minus the known answer, and once they and A are zero. A right kernel reaches +0 both times,
// and so leaves the same bytes, whatever its epilogue. A wrong one is left with its error.

import { fit } from "@samebit/kernel/internal";
import { isFloat, type ElementType } from "@samebit/kernel/ir";
import { argumentWords } from "../elementwise/program.js";
import type { KnownAnswer, Step } from "../plan.js";
import type { Access, GemmSpec } from "./kernels/frame.js";
import type { Pass } from "./launches.js";
import { productType, type Strided } from "./problem.js";
import { repeated, sampleProduct } from "./sample.js";

/** Past a whole tile and whole slices, so that edges run too. It keeps every vector aligned. */
const OVERHANG = 4;

/** `stepOf` lays out a launch. The scalars carry all sizes and strides, so it suits the kernel of `spec`. */
export function knownAnswer(
  spec: GemmSpec,
  mayRearrange: boolean,
  stepOf: (pass: Pass) => Step,
): KnownAnswer | undefined {
  const { variant, epilogue } = spec;
  const type = productType(spec.a.type);
  const isInDoubt = variant.step === "units" ? !isFloat(type) : isFloat(type) && mayRearrange;
  if (!isInDoubt) return undefined;
  const m = variant.tile[0] === 1 && spec.a.lanes === 1 ? 1 : Math.max(variant.tile[0], 16) + OVERHANG;
  const n = Math.max(variant.tile[1], 16) + OVERHANG;
  const k = Math.max(3 * variant.depth, 64) + OVERHANG;
  const { rows, columns, sums: answers } = sampleProduct(spec.a.type, m, n, k);
  const batch = Array.from({ length: spec.batchRank }, () => 1);
  const array = (slot: number, element: ElementType, strides: number[]): Strided => ({
    slot,
    type: element,
    offset: 0,
    strides: [...batch.map(() => 0), ...strides],
  });

  function operand(slot: 0 | 1, { type: element, alongK, panel }: Access): [Strided, Float64Array] {
    const [lines, count] = slot === 0 ? [rows, m] : [columns, n];
    const width = panel ?? 1;
    const [outer, inner] = panel || alongK ? [k, width] : [1, count];
    const values = new Float64Array(Math.ceil(count / width) * width * k);
    for (let line = 0; line < count; line++) {
      const start = (line - (line % width)) * outer + (line % width);
      repeated(lines, line).forEach((value, at) => (values[start + at * inner] = value));
    }
    const strided = array(slot, element, slot === 0 ? [outer, 0, inner] : [0, outer, inner]);
    return [{ ...strided, panel, sizeBytes: panel && values.length * (type === "f64" ? 8 : 4) }, values];
  }

  const [[a, left], [b, right]] = [operand(0, spec.a), operand(1, spec.b)];
  const { inputs: inputTypes = [], outputs = [], arguments: argumentTypes = [] } = epilogue?.program ?? {};
  const inputs = inputTypes.slice(1).map((element, at) => array(2 + at, element, [0, 1, 0]));
  const result = array(2 + inputs.length, type, [n, 1, 0]);
  const sums = { ...result, slot: result.slot + outputs.length };
  const box = { sizes: [...batch, m, n, k], a, b, inputs, result };
  const negated = Float64Array.from({ length: m * n }, (_, at) =>
    fit[type](-repeated(repeated(answers, Math.floor(at / n)), at % n).value),
  );
  // Keys of zero put every element at risk.
  const keys = { ...array(sums.slot + 1, "u32", [0, 0, 0]), sizeBytes: 16 };
  const scans = spec.repairs ? [keys, keys] : undefined;
  const common = [
    { slot: b.slot, type: b.type, values: right },
    ...inputs.map((input) => ({ ...input, values: new Float64Array(n).fill(1) })),
  ];
  return {
    step: stepOf({ box, sums, carries: true, finish: epilogue, guarded: spec.guarded, scans }),
    words: argumentTypes.flatMap((argument) => argumentWords(argument, 1)),
    remedy: isFloat(type)
      ? "run `tune` to find a variant that it compiles faithfully, use another device, or grant fast-math"
      : "keep it off the matrix units, or use another device",
    runs: [[...common, { ...a, values: left }, { ...sums, values: negated }], common],
  };
}
