// topK and sorts. Entries are totally ordered, so the result depends neither on the method nor on how work is cut.
//
// In the general method, chunks of each line become sorted lists, which are merged until one is left. Workspaces are
// bounded: many lines go in groups, a long line in halves, and a k that one binding cannot hold in rounds that each
// take the best of what is left.

import type { Capabilities } from "@samebit/plugin-api";
import { halves, sliceView, type SlotView } from "../../elementwise/job.js";
import { pick, range } from "../../lists.js";
import { bindView, denseView, elementCount, type Plan, type Target, type View } from "../../plan.js";
import { Draft } from "../draft.js";
import { AXIS, denseLines, INNER, isBindable, isScattered, longestOf, OUTER, sizesOf } from "../lines.js";
import { entryFold, numberType, type Fold } from "../statistics.js";
import type { Destination, Lists } from "./lists.js";
import { mergeStep } from "./merge.js";
import { unpacking, wordsOf, type Ranking } from "./packing.js";
import { addRadixSort, suitsRadix } from "./radix-plan.js";
import { selectStep } from "./select.js";
import { shortLinesStep, suitsShortLines } from "./short-lines.js";

/** From this part of a line, sorting all of it is faster than keeping its best in a heap. */
const LEAST_SORTED_PART = 1 / 24;
/** A workspace is larger only to hold k entries. */
const WORKSPACE_BYTES = 2 ** 25;
/** Lists up to this wide are cheap to search, so more of them are merged at once. */
const NARROW_LIST = 64;

/** A processor's long chunks make most elements lose to the heap's root. A GPU needs many invocations. */
const SERIAL = { chunk: 2 ** 16, narrowFanIn: 32, wideFanIn: 2 };
const ELEMENTS_PER_KEPT = 4096;
const PARALLEL = { chunk: 32, narrowFanIn: 8, wideFanIn: 4 };

/** Each chunk fills a heap of its own, so chunks grow with k, as far as leaves one for every core. */
function serialTuning(x: View, k: number, { computeUnits = 1 }: Capabilities): typeof SERIAL {
  const share = Math.ceil(elementCount(x.shape) / computeUnits);
  return { ...SERIAL, chunk: Math.max(SERIAL.chunk, Math.min(k * ELEMENTS_PER_KEPT, share)) };
}

class TopK {
  readonly #draft: Draft;
  readonly #ranking: Ranking;
  readonly #fold: Fold;
  readonly #tuning: typeof SERIAL;
  /** The entries that a step may start with. A merge's padding can double them. */
  readonly #budget: number;

  constructor(draft: Draft, x: View, ranking: Ranking) {
    const { k } = ranking;
    const { serialLanes, limits } = draft.capabilities;
    this.#draft = draft;
    this.#ranking = ranking;
    this.#fold = entryFold(numberType(x.type));
    this.#tuning = serialLanes === undefined ? PARALLEL : serialTuning(x, k, draft.capabilities);
    const bytesEach = 8 * this.#fold.words;
    const wanted = Math.max(WORKSPACE_BYTES, (k + PARALLEL.chunk) * bytesEach);
    this.#budget = Math.floor(Math.min(wanted, limits.maxBindingBytes) / bytesEach);
  }

  /** The outputs are lines. */
  add(x: View, outputs: readonly SlotView[]): void {
    const { capabilities } = this.#draft;
    const { lines, length } = sizesOf(x);
    const { k } = this.#ranking;
    const round = Math.min(k, this.#budget);
    const tooLarge = lines * this.#entries(length, round) > this.#budget;
    const tooWide = !isBindable(x, capabilities) && !isScattered(x, length, capabilities);
    const firsts = sliceView(x, AXIS, 0, 1);
    const divisible = ([OUTER, INNER] as const).filter((dimension) => pick(x.shape, dimension) > 1);
    const dimension = longestOf(divisible, [x]);
    if (dimension !== undefined && (tooLarge || tooWide || !isBindable(firsts, capabilities))) {
      for (const [start, end] of halves(pick(x.shape, dimension))) {
        const slice = (view: View): View => sliceView(view, dimension, start, end);
        this.add(
          slice(x),
          outputs.map(({ slot, view }) => ({ slot, view: slice(view) })),
        );
      }
      return;
    }

    let taken: Lists | undefined;
    for (const turn of range(Math.ceil(k / round))) {
      const [start, end] = [turn * round, Math.min(k, (turn + 1) * round)];
      const lists = this.#lists(`best ${turn % 2}`, lines, 1, end - start);
      this.#addBest(x, 0, { lists, firstRun: 0 }, taken, 0);
      this.#draft.mapLines(
        unpacking(x.type, this.#ranking),
        wordsOf(lists.binding.slot, sliceView(x, AXIS, start, end)),
        outputs.map(({ slot, view }) => ({ slot, view: sliceView(view, AXIS, start, end) })),
      );
      taken = lists;
    }
  }

  /** The entries that the chunks of one line give. */
  #entries(length: number, width: number): number {
    const { chunk } = this.#tuning;
    return length <= chunk ? width : Math.ceil(length / chunk) * Math.min(width, chunk);
  }

  #lists(name: string, lines: number, runs: number, width: number): Lists {
    const { slot, view } = this.#draft.workspace(
      name,
      denseView("i32", [lines, runs, width, this.#fold.words]),
    );
    return { binding: bindView(slot, view, this.#draft.capabilities).binding, runs, width };
  }

  /** Fills one list of the destination for each line. */
  #addBest(
    x: View,
    firstIndex: number,
    destination: Destination,
    taken: Lists | undefined,
    depth: number,
  ): void {
    const { capabilities, steps } = this.#draft;
    const { lines, length } = sizesOf(x);
    const { width } = destination.lists;
    const { chunk } = this.#tuning;
    const tooLarge = length > chunk && lines * this.#entries(length, width) > this.#budget;
    if (tooLarge || !isBindable(x, capabilities)) {
      const lists = this.#lists(`halves ${depth}`, lines, 2, Math.min(width, pick(halves(length), 0)[1]));
      for (const [firstRun, [start, end]] of halves(length).entries()) {
        this.#addBest(
          sliceView(x, AXIS, start, end),
          firstIndex + start,
          { lists, firstRun },
          taken,
          depth + 1,
        );
      }
      this.#addMerges(lines, lists, destination);
      return;
    }
    const selection = {
      x: { slot: 0, view: x },
      firstIndex,
      chunk,
      ascending: this.#ranking.ascending,
      taken,
    };
    if (length <= chunk) steps.push(selectStep({ ...selection, destination }, capabilities));
    else {
      const lists = this.#lists("runs 1", lines, Math.ceil(length / chunk), Math.min(width, chunk));
      steps.push(selectStep({ ...selection, destination: { lists, firstRun: 0 } }, capabilities));
      this.#addMerges(lines, lists, destination);
    }
  }

  #addMerges(lines: number, from: Lists, destination: Destination, level = 0): void {
    const { capabilities, steps } = this.#draft;
    const { width } = destination.lists;
    const fanIn = from.width <= NARROW_LIST ? this.#tuning.narrowFanIn : this.#tuning.wideFanIn;
    const merge = { fold: this.#fold, lines, from };
    if (from.runs <= fanIn) {
      const filling = Math.max(from.runs, Math.ceil(width / from.width));
      steps.push(mergeStep({ ...merge, fanIn: filling, destination }, capabilities));
      return;
    }
    const runs = Math.ceil(from.runs / fanIn);
    const lists = this.#lists(`runs ${level % 2}`, lines, runs, Math.min(width, fanIn * from.width));
    steps.push(mergeStep({ ...merge, fanIn, destination: { lists, firstRun: 0 } }, capabilities));
    this.#addMerges(lines, lists, destination, level + 1);
  }
}

/** `x` is lines of at least k elements, in slot 0. The slots after it are what the ranking `gives`, and are dense. */
export function planTopK(x: View, ranking: Ranking, target: Target): Plan {
  const { k, gives } = ranking;
  const draft = new Draft(target, 1 + gives.length);
  const { outer, inner, lines, length } = sizesOf(x);
  const outputs = gives.map((what, at) => ({
    slot: 1 + at,
    view: denseLines(what === "values" ? x.type : "i32", outer, inner, k),
  }));
  if (lines * k === 0) return draft.finish();
  const { capabilities } = target;
  const [source, sortsAll] = [{ slot: 0, view: x }, k >= length * LEAST_SORTED_PART];
  if (sortsAll && suitsShortLines(source, outputs, capabilities))
    draft.steps.push(shortLinesStep(source, ranking, outputs, capabilities));
  else if (sortsAll && suitsRadix(x, capabilities)) addRadixSort(draft, x, ranking, outputs);
  else new TopK(draft, x, ranking).add(x, outputs);
  return draft.finish();
}
