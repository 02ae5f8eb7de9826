// A processor's radix sort. Each pass orders entries by one byte of their keys, from the least significant, and
// keeps the order of ties. Entries go back and forth between the two halves of one workspace.

import { buildKernel, type ArrayRef, type KernelBuilder } from "@samebit/kernel/internal";
import type { Capabilities } from "@samebit/plugin-api";
import type { Binding, Step } from "../../plan.js";
import type { Word } from "../access.js";
import { divide, shareItems } from "../items.js";
import { entriesOf } from "./lists.js";

export const DIGITS = 256;

export interface RadixSort {
  /** The lines' entries, and then as much room again. */
  readonly entries: Binding;
  readonly words: number;
  readonly lines: number;
  readonly length: number;
  /** Pass `p` takes the byte `first + p·step`. The count is even, so the entries end where they began. */
  readonly passes: { readonly count: number; readonly first: number; readonly step: number };
}

/** One pass over one line. Positions count within the line. */
interface Pass {
  count(start: Word, end: Word): void;
  /** Turns each digit's count into the place of its next entry. */
  place(countsOf: (digit: Word) => { all: Word; earlier?: Word }): void;
  move(start: Word, end: Word): void;
}

interface Sorter {
  readonly length: Word;
  readonly counts: ArrayRef<"u32">;
  readonly passOver: (line: Word, pass: Word) => Pass;
}

function declareSorter(k: KernelBuilder, words: number): Sorter {
  const array = k.output("entries", "i32");
  const entries = entriesOf(array, words);
  const scalar = (name: string): Word => k.scalar(name, "u32");
  const [length, half, firstByte, byteStep] = [
    scalar("length"),
    scalar("half"),
    scalar("first"),
    scalar("step"),
  ];
  const counts = k.shared("counts", "u32", DIGITS);

  function passOver(line: Word, pass: Word): Pass {
    const byte = pass.mul(byteStep).add(firstByte);
    const [word, shift] = [k.u32(words - 2).sub(byte.shr(2)), byte.and(3).mul(8)];
    const startIn = (side: Word): Word => side.and(1).mul(half).add(line.mul(length));
    const [from, to] = [startIn(pass), startIn(pass.add(1))];
    /** Gives each entry with its digit's count, which then grows. The greatest key has the least digits. */
    const tally = (start: Word, end: Word, visit?: (entry: Word, count: Word) => void): void =>
      k.for({ start: from.add(start), end: from.add(end) }, (entry) => {
        const key = array.load(entry.mul(words).add(word)).bitcast("u32");
        const digit = key
          .xor(2 ** 31 - 1)
          .shr(shift)
          .and(DIGITS - 1);
        const count = counts.load(digit);
        counts.store(digit, count.add(1));
        visit?.(entry, count);
      });
    return {
      count(start, end) {
        k.for({ end: DIGITS, step: 4 }, (digit) => counts.store(digit, k.u32(0).splat(4), { aligned: true }));
        tally(start, end);
      },
      place(countsOf) {
        const next = k.variable(to);
        k.for(DIGITS, (digit) => {
          const { all, earlier = 0 } = countsOf(digit);
          counts.store(digit, next.get().add(earlier));
          next.set(next.get().add(all));
        });
      },
      move: (start, end) => tally(start, end, (entry, place) => entries.store(place, entries.load(entry))),
    };
  }
  return { length, counts, passOver };
}

const sorterWords = ({ lines, length, passes }: RadixSort): number[] => [
  length,
  lines * length,
  passes.first,
  passes.step,
];

/** One core takes a line through all the passes. */
export function sortLinesStep(sort: RadixSort, capabilities: Capabilities): Step {
  const items = shareItems(sort.lines, sort.length, capabilities);
  function build(k: KernelBuilder): void {
    const { length, counts, passOver } = declareSorter(k, sort.words);
    const passes = k.scalar("passes", "u32");
    items.declare(k)((line) =>
      k.for(passes, (number) => {
        const pass = passOver(line, number);
        pass.count(k.u32(0), length);
        pass.place((digit) => ({ all: counts.load(digit) }));
        pass.move(k.u32(0), length);
      }),
    );
  }
  return {
    program: {
      key: `radix lines ${sort.words}`,
      build: () => buildKernel({ name: "sort", workgroupSize: 1 }, build),
    },
    buffers: [sort.entries],
    scalars: [...sorterWords(sort), sort.passes.count, ...items.scalars],
    grid: items.grid,
  };
}

export interface Chunks {
  /** In each line. */
  readonly count: number;
  /** Holds the count of each digit in each chunk. */
  readonly digits: Binding;
}

/** Half of a pass over lines that several cores share. */
export function chunkStep(sort: RadixSort, chunks: Chunks, number: number, phase: "count" | "move"): Step {
  function build(k: KernelBuilder): void {
    const { length, counts, passOver } = declareSorter(k, sort.words);
    const digits = k.output("digits", "u32");
    const [count, size] = [k.scalar("chunks", "u32"), k.scalar("chunk", "u32")];
    const own = k.workgroupId.x;
    const [line, chunk] = divide(own, count);
    const pass = passOver(line, k.scalar("pass", "u32"));
    const [start, end] = [chunk.mul(size), chunk.add(1).mul(size).min(length)];
    if (phase === "count") {
      pass.count(start, end);
      k.for(DIGITS, (digit) => digits.store(own.mul(DIGITS).add(digit), counts.load(digit)));
      return;
    }
    pass.place((digit) => {
      const total = k.variable(k.u32(0));
      const addChunks = (start: Word, end: Word): Word => {
        k.for({ start, end }, (other) =>
          total.set(total.get().add(digits.load(other.mul(DIGITS).add(digit)))),
        );
        return total.get();
      };
      const first = own.sub(chunk);
      return { earlier: addChunks(first, own), all: addChunks(own, first.add(count)) };
    });
    pass.move(start, end);
  }
  return {
    program: {
      key: `radix ${phase} ${sort.words}`,
      build: () => buildKernel({ name: "sort", workgroupSize: 1 }, build),
    },
    buffers: [sort.entries, chunks.digits],
    scalars: [...sorterWords(sort), chunks.count, Math.ceil(sort.length / chunks.count), number],
    grid: [sort.lines * chunks.count, 1, 1],
  };
}
