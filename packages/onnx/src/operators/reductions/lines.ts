// Operators that work along one axis.

import {
  argmax,
  argmin,
  cumprod,
  cumsum,
  flip,
  logSoftmax,
  oneHot,
  reshape,
  softmax,
  subtract,
  takeAlongAxis,
  topK,
} from "@samebit/core";
import type { Locate, Tensor } from "@samebit/core";
import { elementCount, onDevice } from "../../values/value.js";
import { axisOf } from "../axes.js";
import type { Call } from "../call.js";
import type { Operator, Operators, Results } from "../operator.js";
import { isFloat, withoutWrapping, type Floats, type Indices } from "../types.js";

function locate(find: Locate): Operator {
  return {
    run(call) {
      const x = call.tensor(0);
      const along = { axis: axisOf(call, 0), keepDims: call.attributes.flag("keepdims", true) };
      if (!call.attributes.flag("select_last_index")) return onDevice(find(x, along), "i64");
      return onDevice(subtract((x.shape[along.axis] ?? 0) - 1, find(flip(x, along.axis), along)), "i64");
    },
  };
}

function scan(operation: typeof cumsum): Operator {
  return {
    known: [1],
    run(call) {
      const { attributes } = call;
      const options = {
        axis: call.number(1),
        exclusive: attributes.flag("exclusive"),
        reverse: attributes.flag("reverse"),
      };
      return withoutWrapping(call, [call.tensor(0)] as const, (x) => operation(x, options));
    },
  };
}

/** Before opset 13, a line is all the axes from `axis` on. */
function normalisation(operation: (x: Floats, axis: number) => Tensor): Operator {
  return {
    run(call) {
      const x = call.tensor(0) as Floats;
      const axis = axisOf(call, call.opset < 13 ? 1 : -1);
      if (x.size === 0) return x;
      if (call.opset >= 13 || axis === x.shape.length - 1) return operation(x, axis);
      return reshape(operation(reshape(x, [-1, elementCount(x.shape.slice(axis))]), 1), x.shape);
    },
  };
}

/** Keys in the opposite order, among which NaN is still no better than +∞. */
const reversedKeys = (x: Tensor): Tensor =>
  isFloat(x.dtype) ? (x as Floats).isNan().select(-Infinity, (x as Floats).neg()) : (x as Indices).not();

function top(call: Call): Results {
  const [x, axis] = [call.tensor(0), axisOf(call, -1)];
  const k = call.opset < 10 ? call.attributes.int("k") : call.number(1);
  const isLargest = call.attributes.flag("largest", true);
  const { values, indices } = topK(isLargest ? x : reversedKeys(x), k, axis);
  return [
    isLargest ? values : takeAlongAxis(x, indices, { axis, outOfRange: "zero" }),
    onDevice(indices, "i64"),
  ];
}

export const lines: Operators = {
  ArgMax: locate(argmax),
  ArgMin: locate(argmin),
  CumSum: scan(cumsum),
  CumProd: scan(cumprod),
  Softmax: normalisation(softmax),
  LogSoftmax: normalisation(logSoftmax),
  Hardmax: normalisation((x, axis) =>
    oneHot(argmax(x, axis), x.shape[axis] ?? 0, { axis, dtype: x.dtype, outOfRange: "zero" }),
  ),
  TopK: { known: [1], run: top },
};
