// What the product's kernels share: the words of their parameters, and the cutting of C into blocks.
//
// A and B are treated alike, as lines of `k` elements: a line is a row of A or a column of B. One item of
// a step is one block of C, summed over all of `k`, so no two threads ever add to the same element.

import { defineFunction, load, op, store, when, type Code, type WasmFunction } from "../wasm/index.js";
import { VECTOR_BYTES, ZERO, type Elements } from "./elements.js";
import {
  defineRoutine,
  least,
  minus,
  plus,
  quotient,
  remainder,
  roundedDown,
  scaled,
  scopeOf,
} from "./loops.js";
import type { Routine, Scope } from "./loops.js";

/** `a`, `b` and `c` are addresses, and the strides that follow each are in bytes. */
// prettier-ignore
const FIELDS = [
  "a", "aBatch", "aLine", "aDepth",
  "b", "bBatch", "bLine", "bDepth",
  "c", "cBatch", "cRow", "cColumn",
  "m", "n", "k", "blockRows", "blockColumns",
] as const;

export type Fields<T> = Readonly<Record<(typeof FIELDS)[number], T>>;

export const wordsOf = (fields: Fields<number>): number[] => FIELDS.map((name) => fields[name]);

export type Addresses = Pick<Fields<number>, "a" | "b" | "c">;

const [A_WORD, B_WORD, C_WORD] = [FIELDS.indexOf("a"), FIELDS.indexOf("b"), FIELDS.indexOf("c")];

/** A copy of the words, with the operands and C at these addresses. */
export function withAddresses(words: readonly number[], { a, b, c }: Addresses): number[] {
  const placed = words.slice();
  placed[A_WORD] = a;
  placed[B_WORD] = b;
  placed[C_WORD] = c;
  return placed;
}

/** Which of an operand's neighbours are next to each other in memory, so that one load takes several. */
export type Adjacency = "lines" | "depth" | "none";

/** In a block, `a`, `b` and `c` point at its own first elements, and `m` and `n` are its own sizes. */
export type BlockBody = (block: Fields<Code>, scratch: Code, scope: Scope) => Code;

/** Exports `run`, as a compiled IR kernel does. `word` reads one of the step's parameters. */
export function defineRun(
  body: (item: Code, word: (index: number) => Code, scratch: Code, scope: Scope) => Code,
): WasmFunction {
  const header = {
    name: "run",
    parameters: { words: "i32", scratch: "i32", first: "f64", end: "f64" },
  } as const;
  return defineFunction(header, ({ words, scratch, first, end }, local) => {
    const scope = scopeOf(local);
    const span = { from: op("i32.trunc_sat_f64_u", first.get), to: op("i32.trunc_sat_f64_u", end.get) };
    return scope.repeat(span, (item) =>
      body(item, (index) => load("i32.load", words.get, 4 * index), scratch.get, scope),
    );
  });
}

export function defineBlocks(body: BlockBody): WasmFunction {
  const doBlock = defineRoutine("block", [...FIELDS, "scratch"], (fields, scope) =>
    body(fields, fields.scratch, scope),
  );
  return defineRun((item, word, scratch, { given }) => {
    const whole = Object.fromEntries(FIELDS.map((name, index) => [name, word(index)])) as Fields<Code>;
    const count = (size: Code, block: Code): Code => quotient(plus(size, block, -1), block);
    const counts = { down: count(whole.m, whole.blockRows), across: count(whole.n, whole.blockColumns) };
    return given(counts, ({ down, across }) => {
      const place = {
        column: scaled(remainder(item, across), whole.blockColumns),
        row: scaled(remainder(quotient(item, across), down), whole.blockRows),
        batch: quotient(item, scaled(across, down)),
      };
      return given(place, ({ column, row, batch }) =>
        doBlock({
          ...whole,
          scratch,
          a: plus(whole.a, scaled(batch, whole.aBatch), scaled(row, whole.aLine)),
          b: plus(whole.b, scaled(batch, whole.bBatch), scaled(column, whole.bLine)),
          c: plus(
            whole.c,
            scaled(batch, whole.cBatch),
            scaled(row, whole.cRow),
            scaled(column, whole.cColumn),
          ),
          m: least(whole.blockRows, minus(whole.m, row)),
          n: least(whole.blockColumns, minus(whole.n, column)),
        }),
      );
    });
  });
}

/** Adds a chunk's sums, which are consecutive, to their totals. Until `started` is set, the totals are +0. */
export function defineAddChunk(
  elements: Elements,
): Routine<"sums" | "totals" | "stride" | "count" | "started"> {
  const { lanes, sumBytes } = elements;
  const names = ["sums", "totals", "stride", "count", "started"] as const;
  return defineRoutine("addChunk", names, ({ sums, totals, stride, count, started }, { repeat, given }) => {
    const inVectors = scaled(roundedDown(count, lanes), op("i32.eq", stride, plus(sumBytes)));
    const pass = (earlier: (value: Code) => Code): Code =>
      given({ inVectors }, (done) => [
        repeat({ to: scaled(done.inVectors, sumBytes), by: VECTOR_BYTES }, (offset) => {
          const [total, sum] = [plus(totals, offset), load("v128.load", plus(sums, offset))];
          return store("v128.store", total, elements.add(earlier(load("v128.load", total)), sum));
        }),
        repeat({ from: done.inVectors, to: count }, (index) => {
          const total = plus(totals, scaled(index, stride));
          const sum = elements.broadcast(plus(sums, scaled(index, sumBytes)));
          return elements.storeOne(total, elements.add(earlier(elements.broadcast(total)), sum));
        }),
      ]);
    return when(
      started,
      pass((value) => value),
      pass(() => ZERO),
    );
  });
}
