import { broadcastTo, cast, max, mean, min, prod, sum, type Tensor } from "@samebit/core";
import { tensorOf } from "../../values/transfer.js";
import { elementCount, type ElementType } from "../../values/value.js";
import { listOf, normaliseAxes } from "../axes.js";
import type { Call } from "../call.js";
import { integerQuotient } from "../elementwise/division.js";
import { GREATEST, LEAST, PRODUCT, SUM, type Arithmetic } from "../folding/elements.js";
import { reshaped } from "../folding/layout.js";
import { fromScalars, INTEGER_RANGES, type Scalar } from "../folding/scalars.js";
import type { Operator, Operators, Results } from "../operator.js";
import { inFloat, isFloat, withoutWrapping, type Floats, type Numbers } from "../types.js";
import { reduceKnown } from "./fold.js";

/** Core's options. */
interface Along {
  readonly axis: readonly number[];
  readonly keepDims: boolean;
}

function alongOf(call: Call): Along {
  const shape = call.shape(0);
  const axes = listOf(call, "axes", 1) ?? [];
  const isAll = axes.length === 0 && !call.attributes.flag("noop_with_empty_axes");
  return {
    axis: isAll ? [...shape.keys()] : normaliseAxes(axes, shape.length),
    keepDims: call.attributes.flag("keepdims", true),
  };
}

const reducedShape = (shape: readonly number[], { axis, keepDims }: Along): number[] =>
  shape.flatMap((length, at) => (!axis.includes(at) ? length : keepDims ? 1 : []));

const lineLength = (call: Call, { axis }: Along): number =>
  elementCount(axis.map((at) => call.shape(0)[at] ?? 0));

function reduction(run: (call: Call, along: Along) => Results): Operator {
  return { known: [1], run: (call) => run(call, alongOf(call)) };
}

function folded(arithmetic: Arithmetic, startOf: (type: ElementType) => Scalar): Operator {
  return {
    fold(call) {
      const [x, along] = [call.known(0), alongOf(call)];
      return reshaped(reduceKnown(x, along.axis, arithmetic, startOf(x.type)), reducedShape(x.shape, along));
    },
  };
}

/** Integers stay integers. */
function accumulate(call: Call, steps: (x: Numbers) => Tensor): Results {
  if (isFloat(call.type(0))) return inFloat(call, steps);
  const x = call.tensor(0) as Numbers;
  const result = withoutWrapping(call, [x] as const, steps);
  return result.dtype === x.dtype ? result : cast(result, x.dtype);
}

const accumulation = (steps: (x: Numbers, along: Along) => Tensor): Operator =>
  reduction((call, along) => accumulate(call, (x) => steps(x, along)));

const formula = (steps: (x: Floats, along: Along) => Tensor): Operator =>
  reduction((call, along) => inFloat(call, (x) => steps(x, along)));

function extreme(isGreatest: boolean): Operator {
  const startOf = (type: ElementType): Scalar =>
    isFloat(type) ? (isGreatest ? -Infinity : Infinity) : INTEGER_RANGES[type][isGreatest ? 0 : 1];
  const arithmetic: Arithmetic = isGreatest
    ? { ...GREATEST, bool: (a, b) => a | b }
    : { ...LEAST, bool: (a, b) => a & b };
  return {
    ...folded(arithmetic, startOf),
    ...reduction((call, along) => {
      if (lineLength(call, along) > 0) return (isGreatest ? max : min)(call.tensor(0), along);
      const { type, shape } = call.value(0);
      return broadcastTo(
        tensorOf(
          call.runtime,
          fromScalars(type, [], () => startOf(type)),
        ),
        reducedShape(shape, along),
      );
    }),
  };
}

export const reduce: Operators = {
  ReduceSum: {
    ...accumulation((x, along) => sum(x, along)),
    ...folded(SUM, (type) => (isFloat(type) ? 0 : 0n)),
  },
  ReduceProd: {
    ...accumulation((x, along) => prod(x, along)),
    ...folded(PRODUCT, (type) => (isFloat(type) ? 1 : 1n)),
  },
  ReduceMax: extreme(true),
  ReduceMin: extreme(false),
  ReduceMean: reduction((call, along) => {
    if (isFloat(call.type(0))) return mean(call.tensor(0) as Floats, along);
    return integerQuotient(accumulate(call, (x) => sum(x, along)) as Tensor, lineLength(call, along));
  }),
  ReduceL1: accumulation((x, along) => x.abs().sum(along)),
  ReduceSumSquare: accumulation((x, along) => x.square().sum(along)),
  ReduceL2: formula((x, along) => x.square().sum(along).sqrt()),
  ReduceLogSum: formula((x, along) => x.sum(along).log()),
  ReduceLogSumExp: formula((x, along) => x.logSumExp(along)),
};
