// An invocation scans a chunk of a line with a heap whose root is the worst entry kept, and then sorts it.
// Few elements beat the root, so a processor first tests whole vectors against it.

import { buildKernel, type Expr, type KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { SlotView } from "../../elementwise/job.js";
import { pick, range } from "../../lists.js";
import type { Step } from "../../plan.js";
import { bindLines, type Word } from "../access.js";
import { divide, shareItems } from "../items.js";
import { AXIS, sizesOf } from "../lines.js";
import { choose, outranks, toEntry, type Key } from "../ranking.js";
import { asNumber, entryFold, identityOf, numberType, running, type State } from "../statistics.js";
import { declareDestination, destinationWords, entriesOf } from "./lists.js";
import type { Destination, Entries, Lists } from "./lists.js";
import { facing } from "./packing.js";

/** The elements that a processor tests at once. */
const GROUP = 32;
const MOST_LEVELS = 32;

export interface Selection {
  readonly x: SlotView;
  /** The index that x's first element has in the whole axis. */
  readonly firstIndex: number;
  readonly chunk: number;
  /** The least elements are the best. */
  readonly ascending: boolean;
  readonly destination: Destination;
  /** One list for each line. Only elements below its last entry are taken. */
  readonly taken: Lists | undefined;
}

/** Puts an entry in place of the root, and lets it sink below those that are worse. */
function replaceRoot(k: KernelBuilder, heap: Entries, size: Word, entry: State): void {
  const hole = k.variable(k.u32(0));
  k.for(MOST_LEVELS, () => {
    const left = hole.get().mul(2).add(1);
    k.if(left.ge(size), () => k.break());
    const right = left.add(1).min(size.sub(1));
    const [a, b] = [heap.load(left), heap.load(right)];
    const rightIsWorse = outranks(a, b);
    const worse = choose(rightIsWorse, b, a);
    k.if(outranks(entry, worse).not(), () => k.break());
    heap.store(hole.get(), worse);
    hole.set(rightIsWorse.select(right, left));
  });
  heap.store(hole.get(), entry);
}

function sortHeap(k: KernelBuilder, heap: Entries, size: Word): void {
  k.for({ start: 1, end: size }, (sorted) => {
    const last = size.sub(sorted);
    const displaced = heap.load(last);
    heap.store(last, heap.load(k.u32(0)));
    replaceRoot(k, heap, last, displaced);
  });
}

/** The greatest first key in a group. */
function bestKey(entryAt: (at: Word, lanes: Lanes) => Key[], start: Word, lanes: Lanes): Expr<"i32"> {
  const greater = (a: Expr<"i32">, b: Expr<"i32">): Expr<"i32"> => a.max(b);
  const keys = range(GROUP / lanes).map((vector) => pick(entryAt(start.add(vector * lanes), lanes), 0));
  const best = keys.reduce(greater);
  return range(lanes)
    .map((lane) => best.lane(lane))
    .reduce(greater);
}

export function selectStep(
  { x, firstIndex, chunk, ascending, destination, taken }: Selection,
  capabilities: Capabilities,
): Step {
  const { inner, lines, length } = sizesOf(x.view);
  const { serialLanes } = capabilities;
  const runs = Math.ceil(length / chunk);
  const fold = entryFold(numberType(x.view.type));
  const source = bindLines(x, AXIS, capabilities);
  const items = shareItems(lines * runs, Math.min(chunk, length), capabilities);

  function build(k: KernelBuilder): void {
    const values = source.declare(k, "input");
    const lists = entriesOf(k.output("lists", "i32"), fold.words);
    const earlier = taken && entriesOf(k.input("taken", "i32"), fold.words);
    const forEachItem = items.declare(k);
    const to = declareDestination(k);
    const scalar = (name: string): Word => k.scalar(name, "u32");
    const [inners, lineLength, chunks] = [scalar("inner"), scalar("length"), scalar("chunks")];
    const [chunkLength, offset, takenWidth] = [scalar("chunk"), scalar("firstIndex"), scalar("takenWidth")];

    forEachItem((item) => {
      const [line, run] = divide(item, chunks);
      const [outer, inner] = divide(line, inners);
      const entryAt = (at: Word, lanes: Lanes): Key[] => {
        const entry = toEntry(
          asNumber(values.load({ outer, inner, at, lanes })),
          at.add(offset).splat(lanes),
        );
        return facing(entry, { ascending });
      };
      const root = to.startOf(line, run);
      const heap: Entries = {
        load: (entry) => lists.load(root.add(entry)),
        store: (entry, state) => lists.store(root.add(entry), state),
      };
      const ceiling = earlier?.load(line.add(1).mul(takenWidth).sub(1));
      const worst = running(k, fold, 1);
      k.for(to.width, (entry) => heap.store(entry, identityOf(k, fold, 1)));

      const scan = (start: Word, end: Word): void =>
        k.for({ start, end }, (at) => {
          const entry = entryAt(at, 1);
          k.if(outranks(entry, worst.get()).and(ceiling ? outranks(ceiling, entry) : true), () => {
            replaceRoot(k, heap, to.width, entry);
            worst.set(heap.load(k.u32(0)));
          });
        });
      const start = run.mul(chunkLength);
      const end = start.add(chunkLength).min(lineLength);
      if (serialLanes === undefined) scan(start, end);
      else {
        k.for({ start, end, step: GROUP }, (group) => {
          const next = group.add(GROUP);
          const promising = k.variable(next.gt(end));
          k.if(next.le(end), () =>
            promising.set(pick(worst.get(), 0).le(bestKey(entryAt, group, serialLanes))),
          );
          k.if(promising.get(), () => scan(group, next.min(end)));
        });
      }
      sortHeap(k, heap, to.width);
    });
  }

  return {
    program: {
      key: `topK select ${source.key}${ascending ? " ascending" : ""}${taken ? " below" : ""}`,
      build: () => buildKernel({ name: "select", workgroupSize: items.workgroupSize }, build),
    },
    buffers: [source.binding, destination.lists.binding, ...(taken ? [taken.binding] : [])],
    scalars: [
      ...source.scalars,
      ...items.scalars,
      ...destinationWords(destination),
      ...[inner, length, runs, chunk, firstIndex, taken?.width ?? 0],
    ],
    grid: items.grid,
  };
}
