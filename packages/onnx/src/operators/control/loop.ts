import { damaged, invalidInput } from "../../errors.js";
import type { Graph } from "../../format/graph.js";
import { read } from "../../values/transfer.js";
import { isSequence, known, withOwnHandles, type Value } from "../../values/value.js";
import type { Operator } from "../operator.js";
import { checkTurnCount, repeat, stacked } from "./turns.js";

/** Such a loop need not wait for the device at each turn. */
function passesConditionOn({ inputs, outputs, nodes }: Graph): boolean {
  const [given, result] = [inputs[1]?.name, outputs[0]?.name];
  return (
    given === result ||
    nodes.some(
      (node) =>
        node.opType === "Identity" && !node.domain && node.inputs[0] === given && node.outputs[0] === result,
    )
  );
}

async function holds(condition: Value | undefined): Promise<boolean> {
  const data = condition && !isSequence(condition) ? (await read(condition)).data : [];
  if (data.length !== 1) throw invalidInput("its condition must have one element");
  return Boolean(data[0]);
}

/** The body's input has the rank that it declares. */
const scalarFor = (body: Graph, at: number, type: "i64" | "bool", value: number): Value =>
  known(type, body.inputs[at]?.shape?.map(() => 1) ?? [], [value]);

export const Loop: Operator = {
  known: [0, 1],
  control(call, subgraphs) {
    const { runtime } = call;
    const body = call.attributes.graph("body");
    const most = call.has(0) ? call.number(0) : Infinity;
    const starts = !call.has(1) || call.number(1) !== 0;
    const isCounted = passesConditionOn(body);
    if (isCounted && starts) checkTurnCount(most);
    const initial = [
      scalarFor(body, 1, "bool", Number(starts)),
      ...call.inputs.slice(2).map((value) => value ?? null),
    ];
    if (body.outputs.length < initial.length)
      throw damaged(`its graph must give a condition and ${initial.length - 1} values of state`);
    return repeat(
      runtime,
      initial,
      body.outputs.length - initial.length,
      async (state, index) => {
        if (index >= most || !(isCounted ? starts : await holds(state[0]))) return undefined;
        return subgraphs.run("body", [scalarFor(body, 0, "i64", index), ...state]);
      },
      (state, outputs) => [
        ...state.slice(1).map(withOwnHandles),
        ...outputs.map((items, at) => stacked(runtime, items, 0, body.outputs[initial.length + at])),
      ],
    );
  },
};
