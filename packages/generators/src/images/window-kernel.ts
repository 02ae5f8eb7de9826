// The kernel for windows that stay within one channel: depthwise convolution and pooling. Its box has channels as
// rows, positions as columns and taps as K. A window is folded in the order of its taps, by one invocation or lane.

import { buildKernel, widen, type Expr, type KernelBuilder } from "@samebit/kernel/internal";
import { computeType, isFloat, type ElementType, type Kernel, type Lanes } from "@samebit/kernel/ir";
import { runSpan, type Vectors } from "../elementwise/span.js";
import { pick, range } from "../lists.js";
import { declareEpilogue, type EpilogueSpec, type Finish } from "../matmul/kernels/epilogue.js";
import { declareBox, type BoxParameters, type U32 } from "../matmul/kernels/parameters.js";
import { declarePatches, type PatchReader, type Place, type Spacing } from "../matmul/kernels/patches.js";
import { productType } from "../matmul/problem.js";

export type Fold = "weighted" | "max" | "average";

/** The positions that a processor core folds before their epilogue runs. */
export const HELD_POSITIONS = 480;

export interface SerialWindows extends Vectors {
  /** The channels that share each tap's mask. */
  readonly rows: number;
  readonly spacing: Spacing;
}

export interface WindowSpec {
  readonly fold: Fold;
  readonly type: ElementType;
  /** Its first output is in place. */
  readonly epilogue: EpilogueSpec;
  readonly invocations: number;
  readonly serial: SerialWindows | undefined;
}

/** Gives the results of these rows, at one vector of positions. */
type Folder = (rows: readonly U32[], outer: U32, lanes: Lanes) => Expr[];

function leastOf(type: ElementType): number {
  if (isFloat(computeType(type))) return -Infinity;
  return type === "i32" ? -(2 ** 31) : type === "i8" ? -128 : 0;
}

type Counted = (corners: Place, move: Place) => Expr<"bool">;

/** An average divides by the taps within a rectangle, which starts a margin before the image. */
function declareCounted(k: KernelBuilder): Counted {
  const within = (["y", "x"] as const).map((axis) => {
    const [margin, length] = [k.scalar(`${axis}Margin`, "u32"), k.scalar(`${axis}Counted`, "u32")];
    return (corners: Place, move: Place) => corners[axis].add(move[axis].add(margin)).lt(length);
  });
  return (corners, move) => pick(within, 0)(corners, move).and(pick(within, 1)(corners, move));
}

function declareFolder(
  k: KernelBuilder,
  { fold, type, serial }: WindowSpec,
  box: BoxParameters,
  isCounted: Counted | undefined,
): { patches: PatchReader; folder: Folder } {
  const sumType = productType(type);
  const at = box.array("images", "elements");
  const patches = declarePatches(k, k.input("images", type).array, at.base, serial?.spacing ?? "any");
  const weights = fold === "weighted" && {
    at: box.array("weights", "left"),
    array: k.input("weights", type),
  };
  const [y, x] = patches.axes;
  const start = k.constant(sumType, fold === "max" ? leastOf(type) : 0);
  // A product's total starts at +0, which turns −0 into +0. A compiler could drop the addition of a constant.
  const zero: Expr = box.k.shr(31).cast(sumType);

  const folder: Folder = (rows, outer, lanes) => {
    const corners = patches.corners(outer, lanes);
    const firsts = rows.map((row) => corners.index.add(row.mul(at.rowStride)));
    const sums = rows.map(() => k.variable<Expr["type"]>(start.splat(lanes)));
    const count = k.variable(k.i32(0).splat(lanes));
    k.for(y.window, (row) => {
      k.for(x.window, (column) => {
        const move = patches.moveOf({ channel: k.u32(0), row, column });
        const inside = patches.isInside(corners, move);
        const indices = firsts.map((first) => first.add(move.index));
        for (const [i, bits] of patches.fetch(indices, lanes).entries()) {
          const [sum, value] = [pick(sums, i), inside.select(widen(bits, type), start)];
          if (weights) {
            const { base, rowStride, innerStride } = weights.at;
            const tap = row.mul(x.window).add(column).mul(innerStride);
            sum.set(
              weights.array.load(base.add(pick(rows, i).mul(rowStride)).add(tap)).fma(value, sum.get()),
            );
          } else sum.set(fold === "max" ? sum.get().max(value) : sum.get().add(value));
        }
        if (isCounted) count.set(isCounted(corners, move).select(count.get().add(1), count.get()));
      });
    });
    return sums.map((sum) => {
      if (fold === "average") return sum.get().div(count.get().cast(sumType));
      return fold === "weighted" ? sum.get().add(zero) : sum.get();
    });
  };
  return { patches, folder };
}

interface Parts extends ReturnType<typeof declareFolder> {
  readonly box: BoxParameters;
  readonly finish: Finish;
}

/** A run's last vector overhangs it. The next run overwrites that, so the epilogue meets whole vectors. */
function serialBody(
  k: KernelBuilder,
  type: ElementType,
  { rows, lanes, tail }: SerialWindows,
  [tileRows, tileColumns]: readonly [U32, U32],
  { box, patches, folder, finish }: Parts,
): void {
  const line = HELD_POSITIONS + 16;
  const held = k.shared<ElementType>("held", computeType(type), rows * line);
  const [top, left] = [k.workgroupId.y.mul(tileRows), k.workgroupId.x.mul(tileColumns)];
  const [bottom, right] = [top.add(tileRows).min(box.m), left.add(tileColumns).min(box.n)];
  k.for({ start: top, end: bottom, step: rows }, (row) => {
    const block = range(rows).map((i) => row.add(i).min(box.m.sub(1)));
    k.for({ start: left, end: right, step: HELD_POSITIONS }, (first) => {
      const last = first.add(HELD_POSITIONS).min(right);
      patches.eachRun(first, last, (start, end) => {
        k.for({ start, end, step: lanes }, (outer) => {
          for (const [i, results] of folder(block, outer, lanes).entries())
            held.store(outer.sub(first).add(i * line), results);
        });
      });
      k.for(bottom.sub(row).min(rows), (i) => {
        const run = (column: U32, width: Lanes, count?: U32): void => {
          const results = held.load(i.mul(line).add(column.sub(first)), { lanes: width, count });
          finish(row.add(i), column, width, results, count);
        };
        runSpan(k, run, first, last, { lanes, tail });
      });
    });
  });
}

export function buildWindows(spec: WindowSpec): Kernel {
  const { fold, type, epilogue, invocations, serial } = spec;
  return buildKernel({ name: fold === "weighted" ? "conv" : "pool", workgroupSize: invocations }, (k) => {
    const tile = serial && ([k.scalar("tileRows", "u32"), k.scalar("tileColumns", "u32")] as const);
    const isCounted = fold === "average" ? declareCounted(k) : undefined;
    const box = declareBox(k, 2, () => k.workgroupId.z);
    const { patches, folder } = declareFolder(k, spec, box, isCounted);
    const result = {
      at: box.array("result", "rows"),
      array: k.output("result", pick(epilogue.program.outputs, 0)),
    };
    const finish = declareEpilogue(k, epilogue, box, result);
    if (serial && tile) {
      serialBody(k, type, serial, tile, { box, patches, folder, finish });
      return;
    }
    const [row, column] = [k.globalId.x.apply("quotient", [box.n]), k.globalId.x.apply("remainder", [box.n])];
    k.if(row.lt(box.m), () => finish(row, column, 1, pick(folder([row], column, 1), 0)));
  });
}
