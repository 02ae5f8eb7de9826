// How dynamic quantisation scales an integer product: MatMulInteger, Cast, and Mul by the Mul of two scales. That
// inner Mul is small, and would take a launch. At the product's shape it runs inside the product's kernel.

import { broadcastTo } from "@samebit/core";
import { operatorName } from "../format/graph.js";
import { broadcastShape } from "../operators/axes.js";
import type { Call } from "../operators/call.js";
import { onDevice, type TensorValue } from "../values/value.js";
import { runPart, type Pattern } from "./patterns.js";

/** The fused node's inputs. */
const [SUMS, INPUT_SCALE, WEIGHT_SCALE] = [0, 1, 2];

function run(call: Call): TensorValue {
  const shape = broadcastShape([call.shape(SUMS), call.shape(INPUT_SCALE)]);
  const spread = onDevice(broadcastTo(call.tensor(INPUT_SCALE), shape), call.type(INPUT_SCALE));
  return runPart(call, "Mul", call.value(SUMS), runPart(call, "Mul", spread, call.value(WEIGHT_SCALE)));
}

export const rescaledProduct: Pattern = {
  opType: "Rescale",
  operator: { run },
  match(node, producer) {
    const [sums = "", scale] = operatorName(node) === "Mul" && node.inputs.length === 2 ? node.inputs : [];
    const product = producer(producer(sums, "Cast")?.inputs[0], "MatMulInteger");
    const scales = producer(scale, "Mul");
    if (!product || scales?.inputs.length !== 2 || scales.inputs.includes("")) return undefined;
    return { absorbed: [scales], inputs: [sums, ...scales.inputs], attributes: node.attributes };
  },
};
