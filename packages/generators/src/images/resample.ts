// Resamples one axis: each result is a weighted sum of a few neighbouring elements, by tables that the host made.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import type { ElementType } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { halves, sliceView } from "../elementwise/job.js";
import type { ElementPass } from "../elementwise/pass.js";
import { planPass } from "../elementwise/plan.js";
import { pick, range } from "../lists.js";
import type { U32 } from "../matmul/kernels/parameters.js";
import { bindingBytesOf } from "../matmul/pieces.js";
import { productType } from "../matmul/problem.js";
import { bindView, type Plan, type Step, type Target, type View } from "../plan.js";

/** The slots are in the order of the views. */
export interface ResampleRequest {
  /** `[outer, length, inner]`, with no negative stride. */
  readonly x: View;
  /** `[size]` of i32: each result's first tap. All its taps lie within the axis. */
  readonly starts: View;
  /** `[size, taps]`, dense, in the type that is computed in. A tap of weight 0 is left out. */
  readonly weights: View;
  /** `[outer, size, inner]`, dense and not empty. */
  readonly result: View;
  /** What `starts` holds. It never falls. */
  readonly startOf: (at: number) => number;
}

/** Its results start at `first` along the axis. */
interface Piece extends ResampleRequest {
  readonly first: number;
}

interface Form {
  readonly types: readonly [x: ElementType, result: ElementType];
  /** The pass's columns run along the axis itself, or else along dense or strided `inner`. */
  readonly columns: "axis" | "dense" | "strided";
}

const [AXIS, INNER] = [1, 2];
const WORDS = ["size", "taps", "startsAt", "weightsAt"] as const;
/** Loop iterations that the rest of a kernel may need. */
const SPARE_ITERATIONS = 1024;

function declare(k: KernelBuilder, { types, columns }: Form): ReturnType<ElementPass["declare"]> {
  const sumType = productType(types[0]);
  const [x, starts] = [k.input("x", types[0]), k.input("starts", "i32")];
  const [weights, result] = [k.input<ElementType>("weights", sumType), k.output("result", types[1])];
  const word = (name: string): U32 => k.scalar(name, "u32");
  const words = Object.fromEntries(WORDS.map((name) => [name, word(name)]));
  const { size, taps, startsAt, weightsAt } = words as Record<(typeof WORDS)[number], U32>;
  const layout = (): Record<"offset" | "outer" | "axis" | "inner", U32> => ({
    offset: word("offset"),
    outer: word("outer"),
    axis: word("axis"),
    inner: word("inner"),
  });
  const [from, to] = [layout(), layout()];

  return (row) => {
    const outer = columns === "axis" ? row : row.apply("quotient", [size]);
    const [source, target] = [from.offset.add(outer.mul(from.outer)), to.offset.add(outer.mul(to.outer))];
    return (column, lanes, { aligned, count } = {}) => {
      const places =
        columns === "axis" ? range(lanes).map((lane) => column.add(lane)) : [row.sub(outer.mul(size))];
      const firsts = places.map((at) => starts.load(startsAt.add(at)).bitcast("u32"));
      const sum = k.variable<Expr["type"]>(k.constant(sumType, 0).splat(lanes));
      k.for(taps, (tap) => {
        const lines = firsts.map((first) => source.add(first.add(tap).mul(from.axis)));
        const weight = k.vector(places.map((at) => weights.load(weightsAt.add(at.mul(taps)).add(tap))));
        const indices =
          columns === "axis"
            ? lines
            : range(lanes).map((lane) => pick(lines, 0).add(column.add(lane).mul(from.inner)));
        const values =
          columns === "dense"
            ? x.load(pick(lines, 0).add(column), { lanes, aligned, count })
            : k.vector(indices.map((index) => x.load(index)));
        sum.set(weight.ne(0).select(weight.fma(values, sum.get()), sum.get()));
      });
      const line = columns === "axis" ? target : target.add(pick(places, 0).mul(to.axis));
      result.store(line.add(column), sum.get(), { aligned, count });
    };
  };
}

function cut(piece: Piece, axis: number, start: number, end: number): Piece {
  const result = sliceView(piece.result, axis, start, end);
  if (axis !== AXIS) return { ...piece, result, x: sliceView(piece.x, axis, start, end) };
  const [starts, weights] = [sliceView(piece.starts, 0, start, end), sliceView(piece.weights, 0, start, end)];
  return { ...piece, result, starts, weights, first: piece.first + start };
}

function planPiece(piece: Piece, capabilities: Capabilities): Step[] {
  const { result, startOf, first } = piece;
  const [size, taps] = [pick(result.shape, AXIS), pick(piece.weights.shape, 1)];
  const [start, end] = [startOf(first), startOf(first + size - 1) + taps];
  const views = [sliceView(piece.x, AXIS, start, end), piece.starts, piece.weights, result];
  const bound = views.map((view, slot) => bindView(slot, view, capabilities));
  const tooLarge = views[bound.findIndex(({ binding }) => binding.sizeBytes > bindingBytesOf(capabilities))];
  if (tooLarge) {
    const isTable = tooLarge.shape.length < result.shape.length;
    const reach = result.shape.map((length, axis) =>
      isTable ? Number(axis === AXIS) * (length - 1) : (length - 1) * pick(tooLarge.strides, axis),
    );
    if (Math.max(...reach) === 0)
      throw new RangeError("The elements of one resized value span more than the device can bind");
    const axis = reach.indexOf(Math.max(...reach));
    return halves(pick(result.shape, axis)).flatMap((half) =>
      planPiece(cut(piece, axis, ...half), capabilities),
    );
  }

  const [x, starts, weights, stored] = bound.map(({ offset }) => offset) as [number, number, number, number];
  const isAlong = result.shape[INNER] === 1 && result.strides[AXIS] === 1;
  const columns = isAlong ? "axis" : piece.x.strides[INNER] === 1 ? "dense" : "strided";
  const form: Form = { types: [piece.x.type, result.type], columns };
  const shape = isAlong ? result.shape.slice(0, INNER) : result.shape;
  const rowStrides = (view: View): number[] => view.strides.slice(0, isAlong ? AXIS : INNER);
  const aligning = [
    pick(shape, -1),
    stored,
    ...rowStrides(result),
    ...(columns === "dense" ? [x, ...rowStrides(piece.x)] : []),
  ];
  const origin = x - start * pick(piece.x.strides, AXIS);
  const pass: ElementPass = {
    key: `resample ${form.types.join()} ${columns}`,
    buffers: bound.map(({ binding }) => binding),
    scalars: [size, taps, starts, weights, origin, ...piece.x.strides, stored, ...result.strides],
    alignedLanes: (lanes) => aligning.every((word) => word % lanes === 0),
    contiguousTypes: columns === "dense" ? form.types : undefined,
    declare: (k) => declare(k, form),
  };
  return [planPass({ shape, inputs: [], outputs: [] }, pass, capabilities)];
}

export function planResample(request: ResampleRequest, { capabilities, arithmetic }: Target): Plan {
  const [taps, { maxLoopIterations = Infinity }] = [pick(request.weights.shape, 1), arithmetic];
  if (taps + SPARE_ITERATIONS > maxLoopIterations)
    throw new RangeError(
      `A resized value has ${taps} terms, and the device ends a loop after ${maxLoopIterations}`,
    );
  return { steps: planPiece({ ...request, first: 0 }, capabilities) };
}
