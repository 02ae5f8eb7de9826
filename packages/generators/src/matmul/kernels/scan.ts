// Finds the least exponent in each line of an operand, and tells from two of those whether a subnormal could arise.
// `../subnormals.ts` has the argument.

import { buildKernel, widen, type Expr, type KernelBuilder } from "@samebit/kernel/internal";
import type { ElementType, FloatType, Kernel } from "@samebit/kernel/ir";
import { formats, magnitudeKey, ZERO_KEY, type Float } from "@samebit/lowering";
import { range } from "../../lists.js";
import { productType } from "../problem.js";
import { declareOperand, type Access } from "./operand.js";
import { addressOf, declareBox, type BoxParameters, type U32 } from "./parameters.js";

export interface ScanSpec {
  readonly batchRank: number;
  readonly source: Access;
  readonly invocations: number;
}

const LOADS_IN_FLIGHT = 4;
const BF16_FRACTION_BITS = 7;

/**
 * Its box has one row, and the operand's outer axis as columns. `sharers` invocations take turns along each line.
 * More than one must merge their keys into words that an earlier launch has set.
 */
export function buildScan({ batchRank, source, invocations }: ScanSpec): Kernel {
  return buildKernel({ name: "matmul scan", workgroupSize: invocations }, (k) => {
    const sharers = k.scalar("sharers", "u32");
    const [alongK, merges] = [k.scalar("alongK", "u32").ne(0), k.scalar("merges", "u32").ne(0)];
    const { x: id, z } = k.globalId;
    const box = declareBox(k, batchRank, () => z);
    const declareArguments = declareOperand(k, "source", source, box, "right");
    const [to, keys] = [box.array("keys", "right"), k.output("keys", "u32")];
    const from = declareArguments();
    // Neighbouring invocations read neighbours in memory.
    const period = alongK.select(sharers, box.n);
    const [slow, fast] = [id.apply("quotient", [period]), id.apply("remainder", [period])];
    const [line, turn] = [alongK.select(slow, fast), alongK.select(fast, slow)];

    k.if(line.lt(box.n).and(turn.lt(sharers)), () => {
      const elements = from.line(line);
      const keyAt = (inner: U32): U32 => {
        const step = inner.min(box.k.sub(1));
        const { bits, risks } = from.compute(elements.fetch(step), step);
        // The least key puts the whole line at risk.
        return risks.reduce(
          (key, risk) => risk.select(0, key),
          magnitudeKey(widen(bits, source.type) as Float),
        );
      };
      const least = k.variable(k.u32(ZERO_KEY));
      k.for({ start: turn, end: box.k, step: sharers.mul(LOADS_IN_FLIGHT) }, (inner) => {
        const loaded = range(LOADS_IN_FLIGHT).map((at) => keyAt(inner.add(sharers.mul(at))));
        least.set(loaded.reduce((key, next) => key.min(next), least.get()));
      });
      const place = addressOf(to, k.u32(0), line);
      k.if(
        merges,
        () => void keys.atomic("min", place, least.get()),
        () => keys.store(place, least.get()),
      );
    });
  });
}

/** Whether a subnormal could arise in the product of any of these rows and columns. */
export type RiskTest = (rows: readonly U32[], columns: readonly U32[]) => Expr<"bool">;

/** Declares the buffers and scalars of both operands' scans. */
export function declareRiskTest(k: KernelBuilder, type: ElementType, box: BoxParameters): RiskTest {
  const format = formats[productType(type) as FloatType];
  const fractionBits = type === "bf16" ? BF16_FRACTION_BITS : format.fractionBits;

  function leastExponent(name: string, count: U32): (lines: readonly U32[]) => U32 {
    const at = box.array(name, "rows");
    const keys = k.input(name, "u32");
    return (lines) =>
      lines
        .map((line) => keys.load(addressOf(at, line.min(count.sub(1)), k.u32(0))))
        .reduce((key, next) => key.min(next))
        .shr(format.exponentShift + 1);
  }

  const [ofRows, ofColumns] = [leastExponent("aKeys", box.m), leastExponent("bKeys", box.n)];
  return (rows, columns) => {
    const [a, b] = [ofRows(rows), ofColumns(columns)];
    // A key errs on the safe side. An exponent of 0 is a subnormal, which the device reads as zero whatever it meets.
    return a
      .min(b)
      .eq(0)
      .or(a.add(b).lt(format.bias + 1 + 2 * fractionBits));
  };
}
