// How a decoder finds each sequence's last place: ReduceSum of its mask, Sub, and Cast to i32. The Cast keeps the low 32
// bits, so i64 may wrap on the way, and needs none of its checks. They would be traced again at every token.

import { operatorName } from "../format/graph.js";
import { typeName } from "../format/types.js";
import { convert } from "../operators/types.js";
import { onDevice, type TensorValue } from "../values/value.js";
import { runPart, type Pattern } from "./patterns.js";

/** The fused node's inputs. Its attributes are the ReduceSum's. */
const [MASK, AXES, TERM] = [0, 1, 2];

export const maskLengths: Pattern = {
  opType: "MaskLengths",
  operator: {
    known: [AXES],
    run(call) {
      const wraps = call.type(MASK) === "i64" && call.type(TERM) === "i64";
      const operand = (at: number): TensorValue => (wraps ? onDevice(call.tensor(at)) : call.value(at));
      const sums = runPart(call, "ReduceSum", operand(MASK), call.value(AXES));
      const { tensor } = runPart(call, "Sub", sums, operand(TERM));
      return tensor && convert(call, tensor, "i32");
    },
  },
  match(node, producer, constants) {
    if (operatorName(node) !== "Cast" || typeName(node.attributes.int("to")) !== "i32") return undefined;
    const difference = producer(node.inputs[0], "Sub");
    const sum = producer(difference?.inputs[0], "ReduceSum");
    const [mask = "", axes = "", term = ""] = [sum?.inputs[0], sum?.inputs[1], difference?.inputs[1]];
    if (!difference || !sum || !constants.has(axes) || !constants.has(term)) return undefined;
    return { absorbed: [sum, difference], inputs: [mask, axes, term], attributes: sum.attributes };
  },
};
