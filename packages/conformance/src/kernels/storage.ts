// Loads and stores of every element type and width, in buffers and workgroup arrays. Neighbouring
// invocations write neighbouring elements, so a narrow store that rewrites its whole word shows.

import { buildKernel, Expr, type KernelBuilder } from "@samebit/kernel/internal";
import {
  elementBytes,
  isFloat,
  isNarrow,
  LANE_COUNTS,
  type ElementType,
  type KernelArray,
  type Lanes,
} from "@samebit/kernel/ir";
import { expectElements, once, Unsupported, type Check } from "../check.js";
import { Random, times } from "../random.js";
import type { Subject } from "../subject.js";
import { arrayTypes, ordinary, type Elements } from "../values.js";

/** Each invocation reverses the lanes of one vector, on its way from `from` to `to`. */
interface Move {
  readonly lanes: Lanes;
  readonly aligned: boolean;
  readonly from: number;
  readonly to: number;
}

const INVOCATIONS = 4;
/** Two kernels, so that a device with four bindings can run them. */
const BATCHES: readonly (readonly ElementType[])[] = [
  ["f32", "i32", "u32", "f64"],
  ["f16", "bf16", "i8", "u8", "bool"],
];

/** The inputs have a region, and so has each move. Every vector is aligned at its start. */
const regionOf = (maxLanes: number): number => maxLanes * (INVOCATIONS + 1);
const lengthOf = (moves: readonly Move[]): number =>
  (moves.length + 1) * regionOf(Math.max(...moves.map(({ lanes }) => lanes)));

function movesUpTo(maxLanes: number): Move[] {
  return LANE_COUNTS.filter((lanes) => lanes <= maxLanes)
    .flatMap((lanes) => [true, false].map((aligned) => ({ lanes, aligned })))
    .map((move, at) => ({
      ...move,
      from: move.aligned ? maxLanes : 3,
      to: (at + 1) * regionOf(maxLanes) + (move.aligned ? 0 : 1),
    }));
}

function emitMoves(k: KernelBuilder, types: readonly ElementType[], moves: readonly Move[]): void {
  const { emitter } = k;
  const id = k.localId.x;
  const places = types.flatMap((type) => {
    const buffer = k.output(type, type).array;
    const shared = k.shared(type, type, lengthOf(moves)).array;
    return moves.map((move) => ({ buffer, shared, ...move }));
  });
  const load = (array: KernelArray, index: Expr<"u32">, { lanes, aligned }: Move): Expr =>
    new Expr(emitter, emitter.load(array, index.value, lanes, aligned));

  // Packed elements are changed within their words, which must hold something first.
  for (const shared of new Set(places.map((place) => place.shared))) {
    if (!isNarrow(shared.element)) continue;
    k.for({ start: id.mul(4), end: lengthOf(moves), step: 4 * INVOCATIONS }, (at) =>
      emitter.store(shared, at.value, k.u32(0).splat(4).value, true),
    );
  }
  k.barrier();
  for (const { buffer, shared, ...move } of places) {
    const own = id.mul(move.lanes);
    const vector = load(buffer, own.add(move.from), move);
    const reversed = k.vector(times(move.lanes, (lane) => vector.lane(move.lanes - 1 - lane)));
    // Only the low bits of a narrow element are stored.
    const bits = isNarrow(buffer.element) ? reversed.or(0xabcd0000) : reversed;
    emitter.store(shared, own.add(move.to).value, bits.value, move.aligned);
  }
  k.barrier();
  for (const { buffer, shared, ...move } of places) {
    const index = id.xor(1).mul(move.lanes).add(move.to);
    const vector = load(shared, index, move);
    // A load that extended the sign would bring these bits down.
    const bits = isNarrow(buffer.element) ? vector.xor(vector.shr(8 * elementBytes[buffer.element])) : vector;
    emitter.store(buffer, index.value, bits.value, move.aligned);
  }
}

function contents(type: ElementType, moves: readonly Move[]): Elements {
  const random = new Random(4);
  const draw = (): number =>
    isFloat(type) ? ordinary(type, random) : type === "bool" ? random.below(2) : random.word();
  return new arrayTypes[type](times(lengthOf(moves), draw));
}

function moved(array: Elements, moves: readonly Move[]): Elements {
  for (const { lanes, from, to } of moves) {
    for (let own = 0; own < INVOCATIONS * lanes; own += lanes) {
      array.set(array.slice(from + own, from + own + lanes).reverse(), to + own);
    }
  }
  return array;
}

export function storageChecks(subject: Subject): Check[] {
  const { f64, limits } = subject.capabilities;
  const moves = movesUpTo(limits.maxVectorLanes);
  return BATCHES.flatMap((batch) => {
    const types = batch.filter((type) => f64 || type !== "f64");
    const computed = once(async () => {
      const arrays = types.map((type) => contents(type, moves));
      const kernel = buildKernel({ name: "storage", workgroupSize: INVOCATIONS }, (k) =>
        emitMoves(k, types, moves),
      );
      await subject.run(kernel, { arrays });
      return arrays;
    });
    return batch.map((type) => ({
      name: `scalars and vectors of ${type}, in buffers and workgroup arrays`,
      async run() {
        if (!types.includes(type)) throw new Unsupported("the device has no f64");
        const actual = (await computed())[types.indexOf(type)] ?? [];
        expectElements(`the ${type} buffer`, actual, moved(contents(type, moves), moves));
      },
    }));
  });
}
