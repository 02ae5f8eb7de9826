// Elementwise passes between lines of elements and lists of entries.

import type { ElementType } from "@samebit/kernel/ir";
import type { SlotView } from "../../elementwise/job.js";
import type { ElementProgram } from "../../elementwise/program.js";
import { pick, range } from "../../lists.js";
import { denseView, type View } from "../../plan.js";
import { entryWords, indexOfEntry, toEntry, valueOfEntry, type Key } from "../ranking.js";
import { asNumber, fromNumber, numberType } from "../statistics.js";

/** The first k elements of each line, in order. A tie goes to the lower index. */
export interface Ranking {
  readonly k: number;
  readonly ascending: boolean;
  readonly gives: readonly ("values" | "indices")[];
}

/** An entry whose value ranks as the ranking wants, or such an entry as it was. The lower index still wins a tie. */
export function facing(entry: readonly Key[], { ascending }: Pick<Ranking, "ascending">): Key[] {
  return entry.map((word, at) => (ascending && at < entry.length - 1 ? word.not() : word));
}

const wordTypes = (type: ElementType): "i32"[] => range(entryWords(numberType(type))).map(() => "i32");

/** Each word of the lists that a workspace holds for these lines. */
export function wordsOf(slot: number, { type, shape }: View): SlotView[] {
  const words = wordTypes(type);
  const strides = denseView("i32", shape).strides.map((stride) => stride * words.length);
  return words.map((type, offset) => ({ slot, view: { type, shape, strides, offset } }));
}

/** Its `index` counts along the axis. */
export function packing(type: ElementType, { ascending }: Ranking): ElementProgram {
  return {
    key: `pack entries ${type} ${ascending}`,
    inputs: [type],
    arguments: [],
    outputs: wordTypes(type),
    usesIndex: true,
    emit: (_, { inputs, index }) => facing(toEntry(asNumber(pick(inputs, 0)), index), { ascending }),
  };
}

export function unpacking(type: ElementType, { ascending, gives }: Ranking): ElementProgram {
  return {
    key: `unpack entries ${type} ${ascending} ${gives.join()}`,
    inputs: wordTypes(type),
    arguments: [],
    outputs: gives.map((what) => (what === "values" ? type : "i32")),
    emit(_, { inputs }) {
      const words = inputs.map((word) => word.bitcast("i32"));
      const entry = facing(words, { ascending });
      return gives.map((what) =>
        what === "values" ? fromNumber(valueOfEntry(entry, numberType(type)), type) : indexOfEntry(entry),
      );
    },
  };
}
