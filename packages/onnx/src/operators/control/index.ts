import type { Call } from "../call.js";
import type { Operators } from "../operator.js";
import { Loop } from "./loop.js";
import { Scan, SequenceMap } from "./scan.js";

const branchOf = (call: Call): string => (call.number(0) ? "then_branch" : "else_branch");

export const control: Operators = {
  If: {
    known: [0],
    run: (call, subgraphs) => subgraphs.trace(branchOf(call)),
    control: (call, subgraphs) => subgraphs.run(branchOf(call), []),
  },
  Loop,
  Scan,
  SequenceMap,
};
