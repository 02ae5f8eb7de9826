// An embedding as JAX writes it: Equal with 0, 1, 2, …, Cast, and MatMul with a table. Where the table is finite, every
// other row adds a zero to a sum that starts at +0. So the product is the chosen row plus +0, and can be gathered.

import { add, gather, less, squeeze, where, type Tensor } from "@samebit/core";
import { operatorName } from "../format/graph.js";
import type { Call } from "../operators/call.js";
import type { Floats } from "../operators/types.js";
import { elementCount, type TensorValue } from "../values/value.js";
import { runPart, type Pattern } from "./patterns.js";

/** The fused node's inputs. Its attributes are the Cast's. */
const [INDICES, CLASSES, TABLE] = [0, 1, 2];

/** The table is kept on the host too. */
const MAX_TABLE_ELEMENTS = 2 ** 20;

function picksRows(call: Call): boolean {
  const [indices, classes, table] = [call.value(INDICES), call.value(CLASSES), call.value(TABLE)];
  const isAlongLastAxis =
    classes.shape.at(-1) === classes.data?.length && classes.shape.length <= indices.shape.length;
  return (
    (indices.type === "i32" || indices.type === "i64") &&
    indices.shape.at(-1) === 1 &&
    isAlongLastAxis &&
    classes.shape.at(-1) === table.shape[0] &&
    call.numbers(CLASSES).every((value, at) => value === at) &&
    (table.type === "f32" || table.type === "f64") &&
    table.data?.every((value) => Number.isFinite(value)) === true
  );
}

function run(call: Call): Tensor | TensorValue {
  // The nodes check their operands, and are dropped from the trace if nothing reads them.
  const isChosen = runPart(call, "Equal", call.value(INDICES), call.value(CLASSES));
  const product = runPart(call, "MatMul", runPart(call, "Cast", isChosen), call.value(TABLE));
  if (!picksRows(call)) return product;
  const [table, indices] = [
    call.tensor(TABLE) as Floats,
    squeeze(call.tensor(INDICES) as Tensor<"i32">, { axis: -1 }),
  ];
  // A negative index equals no class, and must not count from the end.
  const rows = where(less(indices, 0), table.shape[0] ?? 0, indices);
  return add(gather(table, rows, { outOfRange: "zero" }), 0);
}

export const oneHotProduct: Pattern = {
  opType: "OneHotMatMul",
  operator: { run, prefersKnown: [CLASSES, TABLE] },
  match(node, producer, constants) {
    const [hot, table = ""] = operatorName(node) === "MatMul" ? node.inputs : [];
    const cast = producer(hot, "Cast");
    const equal = producer(cast?.inputs[0], "Equal");
    const shape = constants.get(table)?.shape;
    if (!cast || !equal || shape?.length !== 2 || elementCount(shape) > MAX_TABLE_ELEMENTS) return undefined;
    const at = equal.inputs.findIndex((name) => constants.has(name));
    const [indices, classes] = [equal.inputs[1 - at], equal.inputs[at]];
    if (!indices || !classes) return undefined;
    return { absorbed: [equal, cast], inputs: [indices, classes, table], attributes: cast.attributes };
  },
};
