import { OnnxError, quoted, unsupported } from "../errors.js";
import { operatorName, type Graph, type Model, type Node } from "../format/graph.js";
import { operatorOf } from "../operators/table.js";
import { decodedOnly } from "../rewrites/code-rows.js";
import { isElementType } from "../values/value.js";
import { atNode } from "./node-error.js";

const MAX_LISTED = 100;

/** With an opset or a type that is not supported, attributes may not be as an operator expects. */
function lacking(node: Node, isRefused: boolean): string[] {
  const operator = operatorOf(node);
  const name = quoted(operatorName(node));
  if (!operator) return [`the operator ${name}`];
  try {
    const refusal = operator.refuse?.(node);
    return refusal === undefined ? [] : [`${name} ${refusal}`];
  } catch (error) {
    if (error instanceof OnnxError && isRefused) return [];
    throw error instanceof OnnxError ? atNode(node, error) : error;
  }
}

function* lackingIn(graph: Graph, isRefused: boolean): Generator<string> {
  const { inputs, outputs, initializers, nodes } = graph;
  const codes = decodedOnly(graph);
  const constants = [...initializers].flatMap(([name, tensor]) => (codes.has(name) ? [] : tensor));
  for (const { type } of [...inputs, ...outputs, ...constants])
    if (type !== undefined && !isElementType(type)) yield `the type ${type}`;
  for (const node of nodes) {
    yield* lacking(node, isRefused);
    for (const [, inner] of node.attributes.graphs()) yield* lackingIn(inner, isRefused);
  }
}

/** Refuses a model with one list of all that it needs and Samebit lacks. */
export function checkSupport(model: Model): void {
  const all = [...new Set([...model.unsupported, ...lackingIn(model.graph, model.unsupported.length > 0)])];
  if (all.length === 0) return;
  const listed =
    all.length > MAX_LISTED ? [...all.slice(0, MAX_LISTED), `${all.length - MAX_LISTED} more`] : all;
  throw unsupported(
    `the model needs what Samebit does not support:${listed.map((item) => `\n- ${item}`).join("")}`,
  );
}
