// Merges groups of sorted lists. Each entry finds its own place, by counting with a binary search those that
// go before it in each list of its group, so no invocation waits for another.

import { buildKernel, type Expr, type KernelBuilder } from "@samebit/kernel/internal";
import type { Capabilities } from "@samebit/plugin-api";
import type { Step } from "../../plan.js";
import type { Word } from "../access.js";
import { divide, shareItems } from "../items.js";
import { outranks } from "../ranking.js";
import { running, type Fold } from "../statistics.js";
import { declareDestination, destinationWords, entriesOf, type Destination, type Lists } from "./lists.js";

/** About the instructions that an entry costs, in elements of a plain pass. */
const ENTRY_COST = 32;

export interface Merge {
  readonly fold: Fold;
  readonly lines: number;
  readonly from: Lists;
  /** The lists in a group, which together must fill one of the destination's. Missing ones count as blank. */
  readonly fanIn: number;
  readonly destination: Destination;
}

/** The length of the prefix of a list for which `holds`. */
function countWhile(k: KernelBuilder, width: Word, holds: (at: Word) => Expr<"bool">): Word {
  const count = k.variable(k.u32(0));
  const bits = k.u32(32).sub(width.apply("leadingZeros"));
  k.for(bits, (round) => {
    const longer = count
      .get()
      .add(k.u32(1).shl(bits.sub(round).sub(1)))
      .min(width);
    count.set(holds(longer.sub(1)).select(longer, count.get()));
  });
  return count.get();
}

export function mergeStep(
  { fold, lines, from, fanIn, destination }: Merge,
  capabilities: Capabilities,
): Step {
  const paddedRuns = Math.ceil(from.runs / fanIn) * fanIn;
  const items = shareItems(lines * paddedRuns * from.width, ENTRY_COST, capabilities);

  function build(k: KernelBuilder): void {
    const source = entriesOf(k.input("lists", "i32"), fold.words);
    const merged = entriesOf(k.output("merged", "i32"), fold.words);
    const forEachItem = items.declare(k);
    const to = declareDestination(k);
    const scalar = (name: string): Word => k.scalar(name, "u32");
    const [width, runs, padded, groupSize] = [
      scalar("from"),
      scalar("lists"),
      scalar("padded"),
      scalar("fanIn"),
    ];

    forEachItem((item) => {
      const [list, position] = divide(item, width);
      const [line, run] = divide(list, padded);
      const [group, member] = divide(run, groupSize);
      const startOf = (other: Word): Word => line.mul(runs).add(other).mul(width);
      const held = running(k, fold, 1);
      const rank = k.variable(member.mul(width).add(position));
      k.if(run.lt(runs), () => {
        const entry = source.load(startOf(run).add(position));
        held.set(entry);
        rank.set(position);
        const first = run.sub(member);
        k.for({ start: first, end: first.add(groupSize).min(runs) }, (other) => {
          k.if(rank.get().ge(to.width), () => k.break());
          // Only blanks tie, and those of the earlier list go first.
          const precedes = (at: Word): Expr<"bool"> => {
            const rival = source.load(startOf(other).add(at));
            return other.lt(run).select(outranks(entry, rival).not(), outranks(rival, entry));
          };
          k.if(other.ne(run), () => rank.set(countWhile(k, width, precedes).add(rank.get())));
        });
      });
      k.if(rank.get().lt(to.width), () => merged.store(to.startOf(line, group).add(rank.get()), held.get()));
    });
  }

  return {
    program: {
      key: `topK merge ${fold.words}`,
      build: () => buildKernel({ name: "merge", workgroupSize: items.workgroupSize }, build),
    },
    buffers: [from.binding, destination.lists.binding],
    scalars: [...items.scalars, ...destinationWords(destination), from.width, from.runs, paddedRuns, fanIn],
    grid: items.grid,
  };
}
