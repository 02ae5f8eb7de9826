// The matrix-unit step. Slices pass through shared memory as in the staged step, which gives any M, N, K and
// layout zero-padded, aligned fragments. An element may become several planes of the units' operand type.

import { narrow, widen, type Expr, type FragmentRef } from "@samebit/kernel/internal";
import { elementBytes, type ElementType } from "@samebit/kernel/ir";
import { pick, range } from "../../lists.js";
import { invocationsOf, type Conversion, type UnitsVariant } from "../variant.js";
import type { Frame, GemmSpec } from "./frame.js";
import type { OperandReader } from "./operand.js";
import type { U32 } from "./parameters.js";
import { eachSlice, sliceMover, type SliceMover } from "./slices.js";

interface Planes {
  readonly count: number;
  /** From an element's stored bits to each plane's. */
  readonly split: (bits: Expr) => Expr[];
  /** Plane i of A times plane j of B goes to accumulator `byte`, whose weight is 256 to that power. */
  readonly terms: readonly (readonly [i: number, j: number, byte: number])[];
}

const single = (convert: (bits: Expr) => Expr): Planes => ({
  count: 1,
  split: (bits) => [convert(bits)],
  terms: [[0, 0, 0]],
});

/** The pairs of planes whose ranks sum to less than `count`, smallest products first. */
const leadingPairs = (count: number): [number, number][] =>
  range(count)
    .reverse()
    .flatMap((rank) => range(rank + 1).map((i): [number, number] => [i, rank - i]));

const PLANES: Readonly<Record<Conversion, Planes>> = {
  none: single((bits) => bits),
  f16: single((value) => narrow(value, "f16")),
  bf16: single((value) => narrow(value, "bf16")),
  bf16x3: {
    count: 3,
    split(value) {
      let rest = value;
      return range(3).map(() => {
        const term = narrow(rest, "bf16");
        rest = rest.sub(widen(term, "bf16"));
        return term;
      });
    },
    terms: leadingPairs(3).map(([i, j]) => [i, j, 0]),
  },
  bytes: {
    count: 4,
    // The units take signed bytes. Adding 128 to each digit, with carries, and taking it off again gives them.
    split(value) {
      const digits = value.bitcast("u32").add(0x80808080).xor(0x80808080);
      return range(4).map((byte) => digits.shr(8 * byte).and(0xff));
    },
    terms: leadingPairs(4).map(([i, j]) => [i, j, i + j]),
  },
};

const bytesOf = ({ conversion }: UnitsVariant): number =>
  1 + Math.max(...PLANES[conversion].terms.map(([, , byte]) => byte));

const FRAGMENT_ALIGNMENT_BYTES = 16;

/**
 * A slice keeps the orientation that it has in its buffer. Along a line, each fragment's part starts on a
 * multiple of 16 bytes, and 16 more at the end move the next line to other banks.
 */
function layoutOf(
  { tile, depth, shape }: UnitsVariant,
  axis: 0 | 1,
  alongK: boolean,
): Record<"part" | "pitch" | "line" | "length", number> {
  const unit = FRAGMENT_ALIGNMENT_BYTES / elementBytes[shape.operand];
  const part = alongK ? shape.k : axis === 0 ? shape.m : shape.n;
  const [width, lines] = alongK ? [depth, tile[axis]] : [tile[axis], depth];
  const pitch = Math.max(part, unit);
  const line = (width / part) * pitch + unit;
  return { part, pitch, line, length: line * lines };
}

/** For the layouts that need the most. */
export function unitsBytes(variant: UnitsVariant): number {
  const { shape, conversion, doubleBuffer, subgroupSize } = variant;
  const longest = (axis: 0 | 1): number =>
    Math.max(layoutOf(variant, axis, true).length, layoutOf(variant, axis, false).length);
  const copies = PLANES[conversion].count * (doubleBuffer ? 2 : 1);
  const scratch = (invocationsOf(variant) / subgroupSize) * shape.m * shape.n * bytesOf(variant) * 4;
  return (longest(0) + longest(1)) * copies * elementBytes[shape.operand] + scratch;
}

interface Stage extends SliceMover {
  /** For each of the subgroup's fragments along this side, one fragment of each plane. */
  load(half: U32, inner: number): FragmentRef[][];
}

function stage(frame: Frame, variant: UnitsVariant, axis: 0 | 1, own: U32): Stage {
  const { k } = frame;
  const { shape, depth } = variant;
  const [operand, corner]: [OperandReader, U32] = axis === 0 ? [frame.a, frame.row] : [frame.b, frame.column];
  const { alongK } = operand;
  const planes = PLANES[variant.conversion];
  const { part, pitch, line, length } = layoutOf(variant, axis, alongK);
  const total = length * planes.count * (variant.doubleBuffer ? 2 : 1);
  const shared = k.shared(axis === 0 ? "aSlice" : "bSlice", shape.operand, total);
  const index = (half: U32, plane: number, outer: U32, inner: U32): U32 => {
    const [slow, fast] = alongK ? [outer, inner] : [inner, outer];
    const within = pitch === part ? fast : fast.div(part).mul(pitch).add(fast.rem(part));
    return half.mul(planes.count).add(plane).mul(length).add(slow.mul(line)).add(within);
  };

  const slice = { outer: variant.tile[axis], depth, run: depth, invocations: invocationsOf(variant) };
  const mover = sliceMover(k, operand, corner, slice, (half, outer, inner, bits) => {
    for (const [plane, term] of planes.split(bits).entries())
      k.emitter.store(shared.array, index(half, plane, outer, inner).value, term.value, true);
  });
  const extent = axis === 0 ? shape.m : shape.n;
  const columnMajor = alongK === (axis === 1);
  return {
    ...mover,
    load: (half, inner) =>
      range(variant.block[axis] / extent).map((at) =>
        range(planes.count).map((plane) => {
          const fragment = k.fragment(axis === 0 ? "a" : "b", shape);
          const first = index(half, plane, own.add(at * extent), k.u32(inner));
          fragment.load(shared, { index: first, stride: line, columnMajor });
          return fragment;
        }),
      ),
  };
}

export function unitsStep(frame: Frame, { variant }: GemmSpec<UnitsVariant>): void {
  const { k, m, n } = frame;
  const { tile, block, shape, depth } = variant;
  const { terms } = PLANES[variant.conversion];
  const bytes = bytesOf(variant);
  const invocations = invocationsOf(variant);
  const across = tile[1] / block[1];
  const cornerOf = (subgroup: U32): [U32, U32] => [
    subgroup.div(across).mul(block[0]),
    subgroup.rem(across).mul(block[1]),
  ];
  const [ownRow, ownColumn] = cornerOf(k.subgroupId);
  const [a, b] = [stage(frame, variant, 0, ownRow), stage(frame, variant, 1, ownColumn)];
  const [down, wide] = [block[0] / shape.m, block[1] / shape.n];

  // Each subgroup puts one fragment in the scratch array at a time, and the whole workgroup flushes them.
  const area = shape.m * shape.n;
  const scratchLength = (invocations / variant.subgroupSize) * area;
  const scratch = k.shared<ElementType>("scratch", shape.accumulator, scratchLength * bytes);
  const eachElement = (fragment: U32, body: (row: U32, column: U32, at: U32) => void): void => {
    k.for({ start: k.localId.x, end: scratchLength, step: invocations }, (at) => {
      const [top, left] = cornerOf(at.div(area));
      const row = frame.row.add(top).add(fragment.div(wide).mul(shape.m)).add(at.rem(area).div(shape.n));
      const column = frame.column.add(left).add(fragment.rem(wide).mul(shape.n)).add(at.rem(shape.n));
      k.if(row.lt(m).and(column.lt(n)), () => body(row, column, at));
    });
  };

  frame.eachChunk((chunk) => {
    const sums = range(down * wide).map(() => range(bytes).map(() => k.fragment("accumulator", shape)));
    eachSlice(k, chunk, variant, [a, b], (half) => {
      for (let inner = 0; inner < depth; inner += shape.k) {
        const [rows, columns] = [a.load(half, inner), b.load(half, inner)];
        for (const [i, j, byte] of terms) {
          for (const [at, sum] of sums.entries()) {
            const [row, column] = [pick(rows, Math.floor(at / wide)), pick(columns, at % wide)];
            pick(sum, byte).multiplyAdd(pick(row, i), pick(column, j));
          }
        }
      }
    });
    // A bound that is known only at run time keeps the loop rolled, so the epilogue's code appears once.
    k.for(m.min(1).mul(sums.length), (fragment) => {
      for (const [at, sum] of sums.entries()) {
        k.if(fragment.eq(at), () => {
          for (const [byte, accumulator] of sum.entries()) {
            const index = k.subgroupId.mul(area).add(byte * scratchLength);
            accumulator.store(scratch, { index, stride: shape.n });
          }
        });
      }
      k.barrier();
      eachElement(fragment, (row, column, at) => {
        const parts = range(bytes).map((byte) => scratch.load(at.add(byte * scratchLength)));
        const sum = parts.reduce((low, part, byte) => low.add(part.shl(8 * byte)));
        chunk.conclude(row, column, sum.bitcast(frame.type));
      });
      k.barrier();
    });
  });
}
