// A processor sorts whole lines by radix. Many lines go in groups whose entries stay in cache from packing to
// unpacking.

import type { ElementType } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { halves, sliceView, type SlotView } from "../../elementwise/job.js";
import { pick, range } from "../../lists.js";
import { bindView, denseView, type Binding, type View } from "../../plan.js";
import type { Draft } from "../draft.js";
import { AXIS, INNER, isBindable, OUTER, sizesOf } from "../lines.js";
import { entryWords } from "../ranking.js";
import { numberType } from "../statistics.js";
import { packing, unpacking, wordsOf, type Ranking } from "./packing.js";
import { chunkStep, DIGITS, sortLinesStep, type RadixSort } from "./radix.js";

const GROUP_ENTRIES = 2 ** 19;
/** A shorter chunk does not repay two launches for each pass. */
const LEAST_CHUNK = 2 ** 15;

const entriesView = (type: ElementType, lines: number, length: number): View =>
  denseView("i32", [2, lines, length, entryWords(numberType(type))]);

export function suitsRadix(x: View, capabilities: Capabilities): boolean {
  const line = entriesView(x.type, 1, sizesOf(x).length);
  return capabilities.serialLanes !== undefined && isBindable(line, capabilities);
}

/** The bytes of a narrow type's keys that these leave out follow from the others. */
function passesFor(type: ElementType): RadixSort["passes"] {
  if (type === "i8" || type === "u8" || type === "bool") return { count: 2, first: 0, step: 3 };
  if (type === "bf16") return { count: 2, first: 2, step: 1 };
  return { count: type === "f64" ? 8 : 4, first: 0, step: 1 };
}

export function addRadixSort(draft: Draft, x: View, ranking: Ranking, outputs: readonly SlotView[]): void {
  const { capabilities, steps } = draft;
  const { outer, lines, length } = sizesOf(x);
  const view = entriesView(x.type, lines, length);
  if (lines > 1 && (lines * length > GROUP_ENTRIES || !isBindable(view, capabilities))) {
    const dimension = outer > 1 ? OUTER : INNER;
    for (const [start, end] of halves(pick(x.shape, dimension))) {
      const slice = (view: View): View => sliceView(view, dimension, start, end);
      const parts = outputs.map(({ slot, view }) => ({ slot, view: slice(view) }));
      addRadixSort(draft, slice(x), ranking, parts);
    }
    return;
  }

  const workspace = (name: string, view: View): Binding =>
    bindView(draft.workspace(name, view).slot, view, capabilities).binding;
  const entries = workspace("entries", view);
  const words = wordsOf(entries.slot, x);
  const positionLines: View = { type: "u32", shape: x.shape, strides: [0, 0, 1], offset: 0 };
  draft.mapLines(packing(x.type, ranking), [{ slot: 0, view: x }], words, { positionLines });

  const sort = { entries, words: words.length, lines, length, passes: passesFor(x.type) };
  const { computeUnits = 1 } = capabilities;
  const count = Math.min(Math.ceil(computeUnits / lines), Math.floor(length / LEAST_CHUNK));
  if (count <= 1) steps.push(sortLinesStep(sort, capabilities));
  else {
    const chunks = { count, digits: workspace("digits", denseView("u32", [lines, count, DIGITS])) };
    for (const pass of range(sort.passes.count))
      steps.push(chunkStep(sort, chunks, pass, "count"), chunkStep(sort, chunks, pass, "move"));
  }

  const firsts = words.map(({ slot, view }) => ({ slot, view: sliceView(view, AXIS, 0, ranking.k) }));
  draft.mapLines(unpacking(x.type, ranking), firsts, outputs);
}
