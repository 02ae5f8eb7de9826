import { clamp, maximum, minimum, relu, reshape, type Tensor } from "@samebit/core";
import { known, type Known } from "../../values/value.js";
import { tensorOf } from "../../values/transfer.js";
import type { Call } from "../call.js";
import { GREATEST, LEAST, mapElements, stepOf, type Arithmetic } from "../folding/elements.js";
import { reshaped } from "../folding/layout.js";
import { fromScalars, INTEGER_RANGES } from "../folding/scalars.js";
import type { Operator, Operators } from "../operator.js";
import { commonType } from "../types.js";
import { apply, foldWith, unary, type Operand, type Operation } from "./define.js";

interface Extreme {
  readonly operation: Operation;
  readonly arithmetic: Arithmetic;
  /** No i64 on a device is changed by this bound, or by one beyond it. */
  readonly loosest: bigint;
}

const MAXIMUM: Extreme = { operation: maximum, arithmetic: GREATEST, loosest: INTEGER_RANGES.i32[0] };
const MINIMUM: Extreme = { operation: minimum, arithmetic: LEAST, loosest: INTEGER_RANGES.i32[1] };

const combined = ({ arithmetic }: Extreme, a: Known, b: Known): Known =>
  mapElements([a, b], a.type, stepOf(arithmetic, a.type));

/** An input that bounds another one, which is on the device. Exporters write "no bound" as an end of i64's range. */
function boundOf(call: Call, at: number, extreme: Extreme): Operand {
  const { type, data, tensor } = call.value(at);
  if (type !== "i64" || !data || tensor) return call.operand(at);
  return tensorOf(call.runtime, combined(extreme, call.known(at), known(type, [], [extreme.loosest])));
}

function variadic(extreme: Extreme): Operator {
  return {
    run(call) {
      commonType(call);
      const first = Math.max(
        call.inputs.findIndex((_, at) => !call.value(at).data),
        0,
      );
      const others = [...call.inputs.keys()].filter((at) => at !== first);
      return others.reduce(
        (x, at) => apply(extreme.operation, x, boundOf(call, at, extreme)),
        call.tensor(first),
      );
    },
    fold: foldWith(extreme.arithmetic),
  };
}

const CLIP_BOUNDS = [
  { at: 1, attribute: "min", extreme: MAXIMUM },
  { at: 2, attribute: "max", extreme: MINIMUM },
];

function clip(call: Call): Tensor {
  commonType(call);
  const [least, most] = CLIP_BOUNDS.map(({ at, attribute, extreme }) => {
    if (!call.has(at)) return call.attributes.has(attribute) ? call.attributes.float(attribute) : undefined;
    const bound = boundOf(call, at, extreme);
    return typeof bound === "number" ? bound : reshape(bound, []);
  });
  const x = call.tensor(0);
  if (least === undefined) return most === undefined ? x : apply(minimum, x, most);
  return most === undefined ? apply(maximum, x, least) : apply(clamp, x, least, most);
}

function foldClip(call: Call): Known {
  const type = commonType(call);
  return CLIP_BOUNDS.reduce((x, { at, attribute, extreme }) => {
    if (call.has(at)) return combined(extreme, x, reshaped(call.known(at), []));
    if (!call.attributes.has(attribute)) return x;
    return combined(
      extreme,
      x,
      fromScalars(type, [], () => call.attributes.float(attribute)),
    );
  }, call.known(0));
}

export const extremes: Operators = {
  Max: variadic(MAXIMUM),
  Min: variadic(MINIMUM),
  Clip: { run: clip, fold: foldClip },
  Relu: unary(relu, { float: (x) => Math.max(x, 0), integer: (x) => (x > 0n ? x : 0n) }),
};
