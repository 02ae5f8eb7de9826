// The `unroll` optimisation: a short loop with constant bounds becomes its trips, in their order.

import type { Block, Instruction, Kernel } from "../ir/kernel.js";
import { breaksOut, walk } from "../ir/walk.js";
import { rewrite } from "./rewriter.js";

const MAX_TRIPS = 16;
const MAX_NESTED_TRIPS = 64;

type Loop = Instruction<"for">;

export interface Unrolling {
  /** Each loop that can be unrolled, with its indices. */
  readonly loops: ReadonlyMap<Loop, readonly number[]>;
  /** Why the others cannot. */
  readonly refusals: ReadonlySet<string>;
}

/** Inner loops are taken first, since they run most often. */
export function findUnrolling(kernel: Kernel): Unrolling {
  const constants = new Map<number, number>();
  walk(kernel.body, (instruction) => {
    if (instruction.kind === "constant") constants.set(instruction.result.id, instruction.value);
  });
  const loops = new Map<Loop, number[]>();
  const refusals = new Set<string>();

  function indicesOf(loop: Loop, innerCopies: number): number[] | string {
    const [start, end, step] = [loop.start, loop.end, loop.step].map(({ id }) => constants.get(id));
    if (start === undefined || end === undefined || step === undefined)
      return "a loop's bounds are not constant";
    const trips = Math.max(0, Math.ceil((end - start) / step));
    if (trips < 1 || trips > MAX_TRIPS) return `a loop has ${trips} trips, outside 1 to ${MAX_TRIPS}`;
    if (start + trips * step >= 2 ** 32) return "a loop's index would wrap";
    if (trips * innerCopies > MAX_NESTED_TRIPS) return `nested loops have over ${MAX_NESTED_TRIPS} trips`;
    return breaksOut(loop.body)
      ? "a loop has a break"
      : Array.from({ length: trips }, (_, trip) => start + trip * step);
  }

  /** The most copies that unrolling makes of any instruction in the block. */
  function visit(block: Block): number {
    return block.reduce((most, instruction) => {
      if (instruction.kind === "if")
        return Math.max(most, visit(instruction.then), visit(instruction.otherwise));
      if (instruction.kind !== "for") return most;
      const inner = visit(instruction.body);
      const indices = indicesOf(instruction, inner);
      if (typeof indices === "string") refusals.add(indices);
      else loops.set(instruction, indices);
      return Math.max(most, inner * (loops.get(instruction)?.length ?? 1));
    }, 1);
  }

  visit(kernel.body);
  return { loops, refusals };
}

export function unroll(kernel: Kernel, { loops }: Unrolling): Kernel {
  return rewrite(kernel, (k) => (instruction, rewriter) => {
    const indices = instruction.kind === "for" && loops.get(instruction);
    if (!indices) return undefined;
    for (const index of indices) {
      rewriter.define(instruction.index, k.u32(index));
      rewriter.block(instruction.body);
    }
    return true;
  });
}
