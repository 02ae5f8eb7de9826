// Picks entries along an axis: `result[outer, at, inner] = table[outer, indices[at], inner]`. It moves bits.
//
// A table past the binding limit is cut into windows along that axis. The launch for the first window
// writes every element, with zero where the index lies elsewhere; the others write only what they hold.

import { Expr, type KernelBuilder } from "@samebit/kernel/internal";
import { carrierType } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { Draft } from "../axis/draft.js";
import { halves, sliceView } from "../elementwise/job.js";
import type { ElementPass } from "../elementwise/pass.js";
import { planPass } from "../elementwise/plan.js";
import { range } from "../lists.js";
import { bindView, denseView, elementCount } from "../plan.js";
import type { IndexCheck, Plan, Step, Target, View } from "../plan.js";
import { addLargestTerm } from "./first-true.js";

export const OUT_OF_RANGE = ["error", "zero", "clamp"] as const;

/** What an index outside its axis gives: a failed result, zeros, or the entry at the nearer end. */
export type OutOfRange = (typeof OUT_OF_RANGE)[number];

interface Piece {
  readonly table: View;
  readonly indices: View;
  readonly result: View;
  /** Of the whole table's axis. */
  readonly length: number;
  /** Where this piece's table starts along it. */
  readonly windowStart: number;
  readonly clamps: boolean;
}

type AtRow = ReturnType<ElementPass["declare"]>;

const [OUTER, PICKED, INNER] = [0, 1, 2];

interface Form {
  /** An entry is one element, so the picks are the columns of the pass, and not its rows. */
  readonly singles: boolean;
  readonly denseRows: boolean;
  readonly oneOuter: boolean;
}

function declare(
  k: KernelBuilder,
  { table: { type }, clamps }: Piece,
  { singles, denseRows, oneOuter }: Form,
): AtRow {
  const { emitter } = k;
  const [table, indices, result] = [
    k.input("table", type),
    k.input("indices", "i32"),
    k.output("result", type),
  ];
  const word = (name: string): Expr<"u32"> => k.scalar(name, "u32");
  const [count, length, windowStart, windowLength] = [
    word("count"),
    word("length"),
    word("start"),
    word("held"),
  ];
  const [indexOffset, indexStride] = [word("offset"), word("stride")];
  const layout = (): Record<"offset" | "outer" | "picked", Expr<"u32">> => ({
    offset: word("offset"),
    outer: word("outer"),
    picked: word("picked"),
  });
  const [from, to, step] = [layout(), layout(), word("step")];

  const entryAt = (at: Expr<"u32">): Expr<"u32"> => {
    const given = indices.load(indexOffset.add(at.mul(indexStride)));
    const end = length.bitcast("i32");
    const index = clamps ? given.max(end.neg()).min(end.sub(1)) : given;
    // An index out of range stays so as a u32, since no axis reaches 2^31.
    return index.bitcast("u32").add(index.lt(0).select(length, 0)).sub(windowStart);
  };

  if (singles) {
    return (outer) =>
      (column, lanes, { aligned } = {}) => {
        const picked = range(lanes).map((lane) => {
          const entry = entryAt(column.add(lane));
          const place = from.offset
            .add(outer.mul(from.outer))
            .add(entry.min(windowLength.sub(1)).mul(from.picked));
          const bits = new Expr(emitter, emitter.load(table.array, place.value));
          return entry.lt(windowLength).select(bits, 0).value;
        });
        const target = to.offset.add(outer.mul(to.outer)).add(column);
        emitter.store(result.array, target.value, emitter.vector(picked), aligned);
      };
  }

  return (row) => {
    const outer = oneOuter ? k.u32(0) : row.apply("quotient", [count]);
    const at = row.sub(outer.mul(count));
    const entry = entryAt(at);
    const source = from.offset.add(outer.mul(from.outer)).add(entry.mul(from.picked));
    const target = to.offset.add(outer.mul(to.outer)).add(at.mul(to.picked));

    return (column, lanes, { aligned, count: mask } = {}) => {
      const loadLane = (_: unknown, lane: number): Expr["value"] =>
        emitter.load(table.array, source.add(column.add(lane).mul(step)).value);
      const load = (): Expr["value"] =>
        denseRows
          ? emitter.load(table.array, source.add(column).value, lanes, aligned, mask?.value)
          : emitter.vector(Array.from({ length: lanes }, loadLane));
      const store = (value: Expr["value"]): void =>
        emitter.store(result.array, target.add(column).value, value, aligned, mask?.value);
      k.if(
        entry.lt(windowLength),
        () => store(load()),
        () => k.if(windowStart.eq(0), () => store(emitter.constant(0, { scalar: carrierType(type), lanes }))),
      );
    };
  };
}

function gatherPass(piece: Piece, singles: boolean, capabilities: Capabilities): ElementPass {
  const table = bindView(0, piece.table, capabilities);
  const indices = bindView(1, piece.indices, capabilities);
  const result = bindView(2, piece.result, capabilities);
  const [outer = 1, count = 1, inner = 1] = piece.result.shape;
  const step = piece.table.strides[INNER] ?? 1;
  const [denseRows, oneOuter] = [step === 1 || inner === 1, outer === 1];
  const rowWords = (offset: number, { strides }: View): number[] => [
    offset,
    oneOuter ? 0 : (strides[OUTER] ?? 0),
    strides[PICKED] ?? 0,
  ];
  const [from, to] = [rowWords(table.offset, piece.table), rowWords(result.offset, piece.result)];
  const window = [piece.length, piece.windowStart, piece.table.shape[PICKED] ?? 0];
  const aligning = singles ? [count, ...to.slice(0, 2)] : [inner, ...to, ...(denseRows ? from : [])];
  return {
    key: `gather ${piece.table.type} ${singles ? "singles" : `${denseRows} ${oneOuter}`}${piece.clamps ? " clamp" : ""}`,
    buffers: [table.binding, indices.binding, result.binding],
    scalars: [count, ...window, indices.offset, piece.indices.strides[0] ?? 0, ...from, ...to, step],
    alignedLanes: (lanes) => aligning.every((word) => word % lanes === 0),
    contiguousTypes: denseRows && !singles ? [piece.table.type] : undefined,
    declare: (k) => declare(k, piece, { singles, denseRows, oneOuter }),
  };
}

/** Halves the piece along the axis where `view`, one of its own, reaches furthest. */
function halve(piece: Piece, view: View): Piece[] {
  const { table, indices, result } = piece;
  const reach = view.shape.map((length, axis) => (length - 1) * (view.strides[axis] ?? 0));
  const longest = reach.indexOf(Math.max(...reach));
  const length = view.shape[longest] ?? 1;
  const axis = view === indices ? PICKED : longest;
  const part = (start: number, end: number): Piece => {
    const cut = (whole: View, along = axis): View => sliceView(whole, along, start, end);
    if (axis !== PICKED) return { ...piece, table: cut(table), result: cut(result) };
    if (view === table) return { ...piece, table: cut(table), windowStart: piece.windowStart + start };
    return { ...piece, indices: cut(indices, 0), result: cut(result) };
  };
  return halves(length).map(([start, end]) => part(start, end));
}

function planPiece(piece: Piece, capabilities: Capabilities): Step[] {
  const tooLarge = [piece.result, piece.indices, piece.table].find(
    (view) => bindView(0, view, capabilities).binding.sizeBytes > capabilities.limits.maxBindingBytes,
  );
  if (tooLarge) return halve(piece, tooLarge).flatMap((half) => planPiece(half, capabilities));
  const { shape, strides } = piece.result;
  const singles = shape[INNER] === 1 && strides[PICKED] === 1 && piece.windowStart === 0;
  const operands = { shape: singles ? shape.slice(0, INNER) : shape, inputs: [], outputs: [] };
  return [planPass(operands, gatherPass(piece, singles, capabilities), capabilities)];
}

/** Finds the index that lies furthest out. Counting 0, −1, 1, −2 … as 0, 1, 2, 3 …, those in range come first. */
function addIndexCheck(draft: Draft, indices: View, length: number): IndexCheck {
  const rank = (index: Expr): Expr[] => [index.shl(1).xor(index.shr(31)).bitcast("u32")];
  return {
    slot: addLargestTerm(draft, 1, indices, { key: "index rank", emit: rank }),
    problem: (word) =>
      word < 2 * length
        ? undefined
        : `index ${(word >>> 1) ^ -(word & 1)} is out of range for an axis of length ${length}`,
  };
}

/** The table has three axes, and the indices one that is not empty. They are slots 0 and 1, and the dense result 2. */
export function planGather(table: View, indices: View, outOfRange: OutOfRange, target: Target): Plan {
  const draft = new Draft(target, 3);
  const result = denseView(table.type, table.shape.with(PICKED, indices.shape[0] ?? 0));
  const length = table.shape[PICKED] ?? 0;
  const whole = { table, indices, result, length, windowStart: 0, clamps: outOfRange === "clamp" };
  const picking = elementCount(table.shape) > 0 ? planPiece(whole, target.capabilities) : [];
  const indexCheck = outOfRange === "error" ? addIndexCheck(draft, indices, length) : undefined;
  return { ...draft.finish(), steps: [...draft.steps, ...picking], indexCheck };
}
