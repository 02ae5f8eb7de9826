// Makes a user's kernel harmless and repeatable on any device. An access that is out of range, or breaks
// its promise of alignment, loads zero and stores nothing.

import type { KernelBuilder } from "../builder/builder.js";
import { Expr } from "../builder/expression.js";
import type { Instruction, Kernel, KernelArray } from "../ir/kernel.js";
import { elementBytes } from "../ir/types.js";
import { rewrite, type Rewriter } from "./rewriter.js";

type Access = Exclude<Extract<Instruction, { array: KernelArray }>, { kind: "prefetch" }>;

interface Extent {
  readonly length: Expr<"u32">;
  /** Where the array starts in its binding, if not at the beginning. */
  readonly offset?: Expr<"u32"> | undefined;
}

function fits(access: Access, length: Expr<"u32">, rewriter: Rewriter): Expr<"bool"> {
  const index = rewriter.expr<"u32">(access.index);
  const room = length.sub(index);
  if ("fragment" in access) {
    const { use, shape } = access.fragment;
    const [rows, columns] = [use === "b" ? shape.k : shape.m, use === "a" ? shape.k : shape.n];
    const [lines, width] = access.columnMajor ? [columns, rows] : [rows, columns];
    const stride = rewriter.expr<"u32">(access.stride);
    const aligned = index
      .or(stride)
      .and(16 / elementBytes[access.array.element] - 1)
      .eq(0);
    const spans = lines === 1 || stride.le(room.sub(width).div(lines - 1));
    return index.lt(length).and(room.ge(width)).and(spans).and(aligned);
  }
  const { lanes } = (access.kind === "load" ? access.result : access.value).type;
  if (lanes === 1) return index.lt(length);
  const aligned = !("aligned" in access && access.aligned) || index.and(lanes - 1).eq(0);
  const touched = "count" in access && access.count ? rewriter.expr<"u32">(access.count).min(lanes) : lanes;
  return index.lt(length).and(room.ge(touched)).and(aligned);
}

function guard(access: Access, { length, offset }: Extent, rewriter: Rewriter): Expr | true {
  const { k } = rewriter;
  const allowed = fits(access, length, rewriter);
  const shifted = rewriter.expr<"u32">(access.index).add(offset ?? 0);
  const copyAt = (at: Expr<"u32">): Expr | true => {
    const index = { id: -1, type: access.index.type };
    rewriter.define(index, at);
    return rewriter.copy({ ...access, index, ...(offset && "aligned" in access && { aligned: false }) });
  };
  if (!("result" in access)) {
    k.if(allowed, () => copyAt(shifted));
    return true;
  }
  const zero = new Expr(k.emitter, k.emitter.constant(0, access.result.type));
  // Element 0 of a binding always exists, so a scalar load needs no branch.
  if (access.kind === "load" && zero.lanes === 1)
    return allowed.select(copyAt(allowed.select(shifted, 0)) as Expr, zero);
  const result = k.variable(zero);
  k.if(allowed, () => result.set(copyAt(shifted)));
  return result.get();
}

/** A step of 0, or an index that wraps, could make a loop endless. Such a loop counts its trips instead. */
export function guardLoops(kernel: Kernel): Kernel {
  return rewrite(kernel, (k) => (loop, rewriter) => {
    if (loop.kind !== "for") return undefined;
    const [start, end, step] = [
      rewriter.expr<"u32">(loop.start),
      rewriter.expr<"u32">(loop.end),
      rewriter.expr<"u32">(loop.step),
    ];
    const [knownEnd = 2 ** 32 - 1, knownStep = 0] = [end, step].map(({ value }) =>
      k.emitter.constantOf(value),
    );
    if (knownStep > 0 && knownEnd + knownStep <= 2 ** 32) return undefined;
    const trips = start.lt(end).and(step.ne(0)).select(end.sub(start).sub(1).div(step).add(1), 0);
    k.for(trips, (trip) => {
      rewriter.define(loop.index, start.add(trip.mul(step)));
      rewriter.block(loop.body);
    });
    return true;
  });
}

/** Appends a scalar for each buffer's length; and with `offsets`, after each length, one for where it starts. */
export function guardAccesses(kernel: Kernel, { offsets }: { readonly offsets: boolean }): Kernel {
  return rewrite(kernel, (k: KernelBuilder) => {
    const extents = new Map<number, Extent>();
    for (const { id } of kernel.buffers) {
      extents.set(id, {
        length: k.scalar("length", "u32"),
        offset: offsets ? k.scalar("offset", "u32") : undefined,
      });
    }
    for (const { id, length } of kernel.workgroupArrays) extents.set(id, { length: k.u32(length) });
    return (instruction, rewriter) => {
      if (!("array" in instruction) || instruction.kind === "prefetch") return undefined;
      const extent = extents.get(instruction.array.id);
      return extent && guard(instruction, extent, rewriter);
    };
  });
}

/** Devices differ in a NaN's sign and payload, so a kernel that looks at its bits sees the one quiet NaN. */
export function canonicaliseNaNBits(kernel: Kernel): Kernel {
  return rewrite(kernel, () => (instruction, rewriter) => {
    if (instruction.kind !== "operation" || instruction.operation !== "bitcast") return undefined;
    const [operand] = instruction.operands;
    if (operand?.type.scalar !== "f32") return undefined;
    const value = rewriter.expr(operand);
    return value.isNaN().select(0x7fc00000, value.bitcast(instruction.result.type.scalar));
  });
}
