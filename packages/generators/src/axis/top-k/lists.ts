// Lists of entries in a workspace, each sorted with the best first. A list that runs out of elements ends
// in blanks, which rank below every element.

import type { ArrayRef, KernelBuilder } from "@samebit/kernel/internal";
import { range } from "../../lists.js";
import type { Binding } from "../../plan.js";
import type { Word } from "../access.js";
import type { State } from "../statistics.js";

/** Every line has `runs` lists of `width` entries, side by side. */
export interface Lists {
  readonly binding: Binding;
  readonly width: number;
  readonly runs: number;
}

/** Where a step puts its lists: from run `firstRun` of each line. */
export interface Destination {
  readonly lists: Lists;
  readonly firstRun: number;
}

export interface Entries {
  load(entry: Word): State;
  store(entry: Word, state: State): void;
}

export function entriesOf(array: ArrayRef, words: number): Entries {
  return {
    load: (entry) => range(words).map((word) => array.load(entry.mul(words).add(word))),
    store: (entry, state) => state.forEach((value, word) => array.store(entry.mul(words).add(word), value)),
  };
}

export function destinationWords({ lists, firstRun }: Destination): number[] {
  return [lists.width, lists.runs, firstRun];
}

/** Declares the scalars of `destinationWords`. `startOf` gives the first entry of a list. */
export function declareDestination(k: KernelBuilder): { width: Word; startOf(line: Word, run: Word): Word } {
  const [width, runs, firstRun] = [
    k.scalar("width", "u32"),
    k.scalar("runs", "u32"),
    k.scalar("firstRun", "u32"),
  ];
  return { width, startOf: (line, run) => line.mul(runs).add(firstRun).add(run).mul(width) };
}
