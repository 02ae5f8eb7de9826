// The com.microsoft operators that are defined as a float operator between `DequantizeLinear` and `QuantizeLinear`.

import { divide, transpose, type Tensor } from "@samebit/core";
import { damaged } from "../../errors.js";
import { onDevice, type TensorValue } from "../../values/value.js";
import { Call } from "../call.js";
import { elementwise } from "../elementwise/index.js";
import { layers } from "../layers/index.js";
import type { Operator, Operators } from "../operator.js";
import { reductions } from "../reductions/index.js";
import { shapes } from "../shapes/index.js";
import type { Floats } from "../types.js";
import { byteTypeAt, decode, encode, scaleAt, zeroAt, type Bytes } from "./codes.js";

/** In this opset `ReduceMean` has its axes as an attribute. */
const OPSET = 13;

interface Places {
  /** Of each input's codes. Its scale and its zero point follow. */
  readonly codes: (call: Call) => readonly number[];
  /** Of the result's scale. Its zero point follows. */
  readonly result: number;
  /** So many inputs at the start are not quantised. */
  readonly plain?: number;
}

const UNARY: Places = { codes: () => [0], result: 3 };
const BINARY: Places = { codes: () => [0, 3], result: 6 };

function channelsFirst(x: Tensor): Tensor {
  const axes = [...x.shape.keys()];
  return transpose(x, [0, ...axes.slice(-1), ...axes.slice(1, -1)]);
}

const channelsLast = (x: Tensor): Tensor => transpose(x, [0, ...[...x.shape.keys()].slice(2), 1]);

function throughFloats(operator: Operator | undefined, { codes, result, plain = 0 }: Places): Operator {
  return {
    ...(operator?.refuse && { refuse: operator.refuse }),
    run(call, subgraphs) {
      const { runtime, node, attributes } = call;
      const [places, isLast] = [codes(call), attributes.flag("channels_last")];
      if (places[0] === undefined) throw damaged("it has no inputs");
      const floats = places.map((at) => {
        const zero = zeroAt(call, at + 2, byteTypeAt(call, at));
        const x = decode(call.tensor(at) as Bytes, scaleAt(call, at + 1), zero);
        return onDevice(isLast ? channelsFirst(x) : x);
      });
      const inner = new Call(runtime, { ...node, opset: attributes.int("opset", OPSET) }, [
        ...call.inputs.slice(0, plain),
        ...floats,
      ]);
      const given = operator?.run?.(inner, subgraphs) as Tensor | TensorValue;
      const y = ("dtype" in given ? given : given.tensor) as Floats;
      const type = byteTypeAt(call, places[0]);
      const encoded = encode(
        divide(y, scaleAt(call, result) as Floats | number),
        zeroAt(call, result + 1, type),
        type,
      );
      return isLast ? channelsLast(encoded) : encoded;
    },
  };
}

export const floatOperators: Operators = {
  "com.microsoft.QLinearAdd": throughFloats(elementwise.Add, BINARY),
  "com.microsoft.QLinearMul": throughFloats(elementwise.Mul, BINARY),
  "com.microsoft.QLinearSigmoid": throughFloats(elementwise.Sigmoid, UNARY),
  "com.microsoft.QLinearLeakyRelu": throughFloats(elementwise.LeakyRelu, UNARY),
  "com.microsoft.QLinearSoftmax": throughFloats(reductions.Softmax, UNARY),
  "com.microsoft.QLinearReduceMean": throughFloats(reductions.ReduceMean, UNARY),
  "com.microsoft.QLinearAveragePool": throughFloats(layers.AveragePool, UNARY),
  "com.microsoft.QLinearGlobalAveragePool": throughFloats(layers.GlobalAveragePool, UNARY),
  "com.microsoft.QLinearWhere": throughFloats(elementwise.Where, {
    codes: () => [1, 4],
    result: 7,
    plain: 1,
  }),
  "com.microsoft.QLinearConcat": throughFloats(shapes.Concat, {
    codes: ({ inputs }) => [...inputs.keys()].filter((at) => at % 3 === 2),
    result: 0,
  }),
};
