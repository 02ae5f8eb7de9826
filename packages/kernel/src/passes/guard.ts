// Makes a user's kernel harmless and repeatable on any device. An access that is out of range, or breaks
// its promise of alignment, loads zero and stores nothing.

import type { KernelBuilder } from "../builder/builder.js";
import { Expr } from "../builder/expression.js";
import type { Instruction, Kernel, KernelArray, Value } from "../ir/kernel.js";
import { elementBytes } from "../ir/types.js";
import { someInstruction, walk } from "../ir/walk.js";
import { rewrite, type Rewriter } from "./rewriter.js";
import { neverWraps, Strides } from "./strides.js";

type Access = Exclude<Extract<Instruction, { array: KernelArray }>, { kind: "prefetch" }>;

interface Extent {
  readonly length: Expr<"u32">;
  /** Where the array starts in its binding, if not at the beginning. */
  readonly offset?: Expr<"u32"> | undefined;
}

/** Fewer trips cost less to guard one by one than to test ahead. */
const LEAST_TESTED_TRIPS = 4;

function fits(access: Access, length: Expr<"u32">, valueOf: (value: Value) => Expr<"u32">): Expr<"bool"> {
  const index = valueOf(access.index);
  const room = length.sub(index);
  if ("fragment" in access) {
    const { use, shape } = access.fragment;
    const [rows, columns] = [use === "b" ? shape.k : shape.m, use === "a" ? shape.k : shape.n];
    const [lines, width] = access.columnMajor ? [columns, rows] : [rows, columns];
    const stride = valueOf(access.stride);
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
  const touched = "count" in access && access.count ? valueOf(access.count).min(lanes) : lanes;
  return index.lt(length).and(room.ge(touched)).and(aligned);
}

/** The access at an index of its binding, with no test. */
function copyAt(access: Access, at: Expr<"u32">, { offset }: Extent, rewriter: Rewriter): Expr | true {
  const index = { id: -1, type: access.index.type };
  rewriter.define(index, at);
  return rewriter.copy({ ...access, index, ...(offset && "aligned" in access && { aligned: false }) });
}

function guard(access: Access, extent: Extent, isInRange: boolean, rewriter: Rewriter): Expr | true {
  const { k } = rewriter;
  const allowed = isInRange ? undefined : fits(access, extent.length, (value) => rewriter.expr(value));
  const shifted = rewriter.expr<"u32">(access.index).add(extent.offset ?? 0);
  const copy = (at: Expr<"u32">): Expr | true => copyAt(access, at, extent, rewriter);
  if (!allowed) return copy(shifted);
  if (!("result" in access)) {
    k.if(allowed, () => copy(shifted));
    return true;
  }
  const zero = new Expr(k.emitter, k.emitter.constant(0, access.result.type));
  // Element 0 of a binding always exists, so a scalar load needs no branch.
  if (access.kind === "load" && zero.lanes === 1)
    return allowed.select(copy(allowed.select(shifted, 0)) as Expr, zero);
  const result = k.variable(zero);
  k.if(allowed, () => result.set(copy(shifted)));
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

/** The loads and stores of an innermost loop whose indices move by fixed strides. */
function stridedAccesses(loop: Instruction<"for">, strides: Strides): Access[] {
  if (someInstruction(loop.body, ({ kind }) => kind === "for" || kind === "barrier")) return [];
  const found: Access[] = [];
  walk(loop.body, (access) => {
    if ((access.kind !== "load" && access.kind !== "store") || access.aligned) return;
    if (strides.degreeOf(access.index) <= 1 && (!access.count || strides.degreeOf(access.count) === 0))
      found.push(access);
  });
  return found;
}

/** Gives a loop a second form, without the guards of its strided accesses, for when all of them are in range. */
function testAhead(
  loop: Instruction<"for">,
  extents: ReadonlyMap<number, Extent>,
  inRange: Set<Instruction>,
  rewriter: Rewriter,
): true | undefined {
  const { k } = rewriter;
  const strides = new Strides(loop);
  const accesses = stridedAccesses(loop, strides);
  if (accesses.length === 0 || k.emitter.constantOf(rewriter.expr(loop.step).value) !== 1) return undefined;
  const [start, end] = [rewriter.expr<"u32">(loop.start), rewriter.expr<"u32">(loop.end)];
  const steps = end.sub(start).sub(1);
  const passes = k.variable(start.lt(end).and(steps.ge(LEAST_TESTED_TRIPS - 1)));
  k.if(passes.get(), () => {
    const at = (index: Expr<"u32">): ReturnType<Strides["at"]> => strides.at(index, rewriter);
    const [first, second, last] = [at(start), at(start.add(1)), at(end.sub(1))];
    const tests = accesses.flatMap((access) => {
      const { array, index } = access;
      const length = extents.get(array.id)?.length ?? k.u32(0);
      const indices = [first(index), second(index), last(index)] as const;
      return [fits(access, length, first), fits(access, length, last), neverWraps(indices, steps)];
    });
    passes.set(tests.reduce((all, test) => all.and(test)));
  });
  function unguarded(): void {
    for (const access of accesses) inRange.add(access);
    rewriter.copy(loop);
    inRange.clear();
  }
  k.if(passes.get(), unguarded, () => rewriter.copy(loop));
  return true;
}

export interface GuardOptions {
  readonly offsets: boolean;
  /** Trades code for speed. It suits an invocation that runs alone: the vectoriser does the same for several. */
  readonly testsAhead?: boolean | undefined;
}

/** Appends a scalar for each buffer's length; and with `offsets`, after each length, one for where it starts. */
export function guardAccesses(kernel: Kernel, { offsets, testsAhead }: GuardOptions): Kernel {
  return rewrite(kernel, (k: KernelBuilder) => {
    const extents = new Map<number, Extent>();
    for (const { id } of kernel.buffers) {
      extents.set(id, {
        length: k.scalar("length", "u32"),
        offset: offsets ? k.scalar("offset", "u32") : undefined,
      });
    }
    for (const { id, length } of kernel.workgroupArrays) extents.set(id, { length: k.u32(length) });
    const inRange = new Set<Instruction>();
    return (instruction, rewriter) => {
      if (instruction.kind === "for" && testsAhead) return testAhead(instruction, extents, inRange, rewriter);
      if (!("array" in instruction) || instruction.kind === "prefetch") return undefined;
      const extent = extents.get(instruction.array.id);
      return extent && guard(instruction, extent, inRange.has(instruction), rewriter);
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
