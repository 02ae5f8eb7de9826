// Attention as exporters write it: MatMul, perhaps a Div or Mul, perhaps an Add, Softmax and MatMul. As one node it
// stores no scores, and its kernels do not depend on the lengths.

import { attention, SamebitError, transpose, type Tensor } from "@samebit/core";
import { Attributes } from "../format/attributes.js";
import { operatorName, type Node } from "../format/graph.js";
import type { Call } from "../operators/call.js";
import type { Operator } from "../operators/operator.js";
import type { Floats } from "../operators/types.js";
import type { TensorValue } from "../values/value.js";
import { runPart, type Pattern, type Producer } from "./patterns.js";

/** The fused node's inputs. Its attributes are the Softmax's, and `scaling`, which names the Div or Mul. */
const [QUERY, TRANSPOSED_KEY, VALUE, SCALE, MASK] = [0, 1, 2, 3, 4];

/** Past it, core has no fused kernel for a processor. */
const MAX_WIDTH = 512;

function asWritten(call: Call): Tensor {
  const step = (opType: string, ...inputs: TensorValue[]): TensorValue => runPart(call, opType, ...inputs);
  let scores = step("MatMul", call.value(QUERY), call.value(TRANSPOSED_KEY));
  if (call.has(SCALE)) scores = step(call.attributes.text("scaling"), scores, call.value(SCALE));
  if (call.has(MASK)) scores = step("Add", scores, call.value(MASK));
  return step("MatMul", step("Softmax", scores), call.value(VALUE)).tensor as Tensor;
}

/** Whether core's attention means the same, if it accepts the operands. It would not round f16 between the steps. */
function isPlain(call: Call): boolean {
  const [type, shape] = [call.type(QUERY), call.shape(QUERY)];
  const batchOf = (at: number): string => call.shape(at).slice(0, -2).join();
  return (
    (type === "f32" || type === "f64") &&
    shape.length > 2 &&
    [-1, shape.length - 1].includes(call.attributes.int("axis", call.opset < 13 ? 1 : -1)) &&
    [TRANSPOSED_KEY, VALUE].every((at) => batchOf(at) === batchOf(QUERY)) &&
    [QUERY, VALUE].every((at) => (call.shape(at).at(-1) ?? 0) <= MAX_WIDTH) &&
    (!call.has(SCALE) ||
      (call.value(SCALE).data?.length === 1 &&
        call.type(SCALE) === type &&
        call.shape(SCALE).length <= shape.length))
  );
}

const fusedAttention: Operator = {
  run(call) {
    if (!isPlain(call)) return asWritten(call);
    const factor = call.has(SCALE) ? call.number(SCALE) : 1;
    const scaling = call.attributes.text("scaling") === "Div" ? { divisor: factor } : { scale: factor };
    const axes = [...call.shape(QUERY).keys()];
    const key = transpose(call.tensor(TRANSPOSED_KEY), [...axes.slice(0, -2), -1, -2]);
    const [query, value] = [call.tensor(QUERY), call.tensor(VALUE)];
    const mask = call.optional(MASK) as Floats | undefined;
    try {
      return attention(query as Floats, key as Floats, value as Floats, { ...scaling, mask, keepNaN: true });
    } catch (error) {
      // The nodes allow more, such as a mask with more rows than the scores, or keys past a device's limit.
      if (error instanceof SamebitError) return asWritten(call);
      throw error;
    }
  },
};

/** The nodes that lead to some scores, and what they take. */
interface Scores {
  readonly nodes: readonly Node[];
  readonly factors: readonly string[];
  readonly scaling?: string;
  readonly scale?: string;
  readonly mask?: string;
}

function scoresOf(
  name: string | undefined,
  producer: Producer,
  later: readonly string[],
): Scores | undefined {
  const node = producer(name, "MatMul", ...later);
  if (node?.inputs.length !== 2 || node.inputs.includes("")) return undefined;
  const { opType, inputs } = node;
  if (opType === "MatMul") return { nodes: [node], factors: inputs };
  for (const at of opType === "Div" ? [0] : [0, 1]) {
    const before = scoresOf(inputs[at], producer, opType === "Add" ? ["Div", "Mul"] : []);
    const other = inputs[1 - at] as string;
    const taken = opType === "Add" ? { mask: other } : { scaling: opType, scale: other };
    if (before) return { ...before, ...taken, nodes: [...before.nodes, node] };
  }
  return undefined;
}

export const writtenAttention: Pattern = {
  opType: "Attention",
  operator: fusedAttention,
  match(node, producer) {
    const [weights, value] = operatorName(node) === "MatMul" ? node.inputs : [];
    const softmax = producer(weights, "Softmax");
    const scores = scoresOf(softmax?.inputs[0], producer, ["Add", "Div", "Mul"]);
    if (!value || !softmax || !scores) return undefined;
    const { factors, scaling = "Mul", scale = "", mask = "" } = scores;
    return {
      absorbed: [...scores.nodes, softmax],
      inputs: [...factors, value, scale, mask],
      attributes: new Attributes([
        ...softmax.attributes.entries,
        ["scaling", { kind: "text", value: scaling }],
      ]),
    };
  },
};
