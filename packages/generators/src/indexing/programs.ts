import type { Expr } from "@samebit/kernel/internal";
import { computeType, type ElementType } from "@samebit/kernel/ir";
import type { ElementProgram } from "../elementwise/program.js";
import { argumentAt, inputAt, programOf } from "../operators/define.js";
import { entryOfIndex, NO_INDEX, type Word } from "./frame.js";

/** 0, 1, 2 and so on, with no arguments. */
export function positionsProgram(): ElementProgram {
  return programOf("positions", () => ({
    inputs: [],
    arguments: [],
    output: "i32",
    usesIndex: true,
    emit: ({ index }) => index.bitcast("i32"),
  }));
}

/** One where an index chooses the class. Its inputs are the index and the class, and its argument the count of classes. */
export function oneHotProgram(type: ElementType, clamps: boolean): ElementProgram {
  return programOf(`oneHot ${type} ${clamps}`, () => ({
    inputs: ["i32", "i32"],
    arguments: ["u32"],
    output: type,
    emit(values) {
      const count = argumentAt(values, 0) as Word;
      const chosen = entryOfIndex(inputAt(values, 0) as Expr<"i32">, count, clamps);
      return chosen.eq(inputAt(values, 1).bitcast("u32")).cast(computeType(type));
    },
  }));
}

/** The entry that an index chooses, or `NO_INDEX`. Its argument is the count of entries. */
export function entryProgram(clamps: boolean): ElementProgram {
  return programOf(`entry ${clamps}`, () => ({
    inputs: ["i32"],
    arguments: ["u32"],
    output: "i32",
    emit(values) {
      const count = argumentAt(values, 0) as Word;
      const entry = entryOfIndex(inputAt(values, 0) as Expr<"i32">, count, clamps);
      return entry.lt(count).select(entry.bitcast("i32"), NO_INDEX);
    },
  }));
}
