// On a GPU, every value gets an invocation, where integer atomics give one result in any order.

import type { AtomicOperation } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { Draft } from "../../axis/draft.js";
import type { ElementPass } from "../../elementwise/pass.js";
import { planPass } from "../../elementwise/plan.js";
import { pick } from "../../lists.js";
import { fillProgram } from "../../operators/operators.js";
import { denseView, type Step } from "../../plan.js";
import { createFrame, mergedDimensions, NO_INDEX, UNIT } from "../frame.js";
import { gatherSteps } from "../gather.js";
import { piecesOf, tableAlong, type IndexedJob } from "../job.js";
import { positionsProgram } from "../programs.js";
import { distinctLines, elementSteps, stretched, type Scatter } from "./lines.js";

export function atomicSteps(job: IndexedJob, operation: AtomicOperation, capabilities: Capabilities): Step[] {
  return piecesOf(job, capabilities).map((piece) => {
    const rows = mergedDimensions(piece);
    const frame = createFrame(piece, { columns: rows.pop() ?? UNIT, rows }, capabilities);
    const pass: ElementPass = {
      key: `scatter ${operation} ${frame.key}`,
      buffers: frame.buffers,
      scalars: frame.scalars,
      alignedLanes: () => false,
      contiguousTypes: undefined,
      declare(k) {
        const declared = frame.declare(k, "table");
        return (row) => (column) => {
          const place = declared.along(declared.rowStart(row), column);
          const entry = declared.entryAt(place);
          k.if(entry.lt(declared.held), () => {
            declared.table.atomic(
              operation,
              declared.address(place, entry),
              declared.values.load(place.values),
            );
          });
        };
      },
    };
    const extent = { shape: [frame.rowCount, frame.columnCount], inputs: [], outputs: [] };
    return { ...planPass(extent, pass, capabilities), takesArguments: false };
  });
}

/** Each entry finds the last position that chooses it, and then gathers the value there. */
export function addLastWins(draft: Draft, scatter: Scatter): void {
  const { target, values, axis, clamps } = scatter;
  const { capabilities } = draft;
  const indices = distinctLines(scatter);
  const { shape } = indices.view;
  const [count, entryCount] = [pick(shape, axis), pick(target.view.shape, axis)];

  const positions = draft.workspace("positions", denseView("i32", [count]));
  const last = draft.workspace("last positions", denseView("i32", shape.with(axis, entryCount)));
  const everyLine = { ...positions.view, shape, strides: shape.map((_, at) => Number(at === axis)) };
  const finding = {
    table: { ...last, view: tableAlong(last.view, axis, [count]) },
    indices,
    values: { ...positions, view: everyLine },
    clamps,
  };
  const taking = {
    table: { ...values, view: tableAlong(values.view, axis, [entryCount]) },
    indices: stretched(last, target.view.shape),
    values: target,
    clamps: false,
  };
  draft.steps.push(
    ...elementSteps(positionsProgram(), [], positions, [], capabilities),
    ...elementSteps(fillProgram("i32"), [], last, [NO_INDEX], capabilities),
    ...atomicSteps(finding, "max", capabilities),
    ...gatherSteps(taking, "kept", capabilities),
  );
}
