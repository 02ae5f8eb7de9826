// Adds floats on a GPU, in index order and with no atomics. A stable sort brings together the positions that choose
// one entry, and one invocation adds their values.
//
// Lines are cut into chunks, which are all sorted at once and then added one after another. That bounds every loop,
// and keeps the sort's work in proportion to the count of indices.

import { buildKernel, type KernelBuilder } from "@samebit/kernel/internal";
import { elementBytes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import type { Draft } from "../../axis/draft.js";
import { denseLines } from "../../axis/lines.js";
import { planTopK } from "../../axis/top-k/plan.js";
import { sliceView, type SlotView } from "../../elementwise/job.js";
import { pick, range } from "../../lists.js";
import { fillProgram } from "../../operators/operators.js";
import { denseView, elementCount, type Plan, type Step } from "../../plan.js";
import { NO_INDEX, type Word } from "../frame.js";
import { OPERANDS, piecesOf, sliceIndexed, type Piece } from "../job.js";
import { entryProgram } from "../programs.js";
import { declareLine, distinctLines, elementSteps, jobOf, lineWords, linesOf, stretched } from "./lines.js";
import { workgroupSizeOf, type Scatter } from "./lines.js";

/** The values that one turn of the loop loads together, so that a long run waits less for memory. */
const GROUP = 4;
/** In groups, it stays well within the 65,535 turns that some drivers allow a loop. */
const MAX_CHUNK = 2 ** 16;
/** A chunk reaches over at most this share of a binding. Another axis then reaches further, and is cut in its place. */
const BINDING_SHARE = 1 / 16;

/** The piece's indices are a chunk's sorted entries. The positions that they came from lie alike in `orderSlot`. */
function runsStep(piece: Piece, axis: number, orderSlot: number, capabilities: Capabilities): Step {
  const { frame, line } = linesOf(piece, axis, capabilities);
  const total = frame.rowCount * line.length * frame.columnCount;
  const workgroupSize = workgroupSizeOf(capabilities);

  function build(k: KernelBuilder): void {
    const word = (name: string): Word => k.scalar(name, "u32");
    const [invocations, columns] = [word("invocations"), word("columns")];
    const { count, at: alongLine } = declareLine(k);
    const declared = frame.declare(k, "table");
    const order = k.input("order", "i32");

    const id = k.globalId.x;
    k.if(id.lt(invocations), () => {
      const rest = id.apply("quotient", [columns]);
      const row = rest.apply("quotient", [count]);
      const first = rest.sub(row.mul(count));
      const start = declared.along(declared.rowStart(row), id.sub(rest.mul(columns)));
      const entryAt = (rank: Word): Word => declared.entryAt(alongLine(start, rank));
      const entry = entryAt(first);
      const startsRun = first.eq(0).or(entryAt(first.max(1).sub(1)).ne(entry));

      k.if(startsRun.and(entry.lt(declared.held)), () => {
        const address = declared.address(start, entry);
        const sum = k.variable(declared.table.load(address));
        k.for({ start: first, end: count, step: GROUP }, (from) => {
          const group = range(GROUP).map((at) => {
            const rank = from.add(at).min(count.sub(1));
            const isInRun = from.add(at).lt(count).and(entryAt(rank).eq(entry));
            const position = order.load(alongLine(start, isInRun.select(rank, first)).indices).bitcast("u32");
            return { isInRun, value: declared.values.load(alongLine(start, position).values) };
          });
          for (const { isInRun, value } of group) sum.set(isInRun.select(sum.get().add(value), sum.get()));
          k.if(pick(group, -1).isInRun.not(), () => k.break());
        });
        declared.table.store(address, sum.get());
      });
    });
  }

  return {
    program: {
      key: `scatter runs ${frame.key}`,
      build: () => buildKernel({ name: "scatter", workgroupSize }, build),
    },
    buffers: [...frame.buffers, { ...pick(frame.buffers, OPERANDS.indexOf("indices")), slot: orderSlot }],
    scalars: [total, frame.columnCount, ...lineWords(line), ...frame.scalars],
    grid: [Math.ceil(total / workgroupSize), 1, 1],
  };
}

/** Adds the steps of another plan, over these operands. */
function include(draft: Draft, { steps, workspaces = [] }: Plan, operands: readonly SlotView[]): void {
  const own = workspaces.map(({ sizeBytes }, at) =>
    draft.workspace(`sort ${at}`, denseView("u8", [sizeBytes])),
  );
  const slots = [...operands, ...own].map(({ slot }) => slot);
  for (const step of steps) {
    const buffers = step.buffers.map((binding) => ({ ...binding, slot: pick(slots, binding.slot) }));
    draft.steps.push({ ...step, buffers });
  }
}

export function addSorted(draft: Draft, scatter: Scatter): void {
  const { target, values, axis, clamps } = scatter;
  const { capabilities } = draft;
  const indices = distinctLines(scatter);
  const { shape } = indices.view;
  const [count, entryCount] = [pick(shape, axis), pick(target.view.shape, axis)];
  const [outer, inner] = [elementCount(shape.slice(0, axis)), elementCount(shape.slice(axis + 1))];

  const strideBytes = Math.max(
    inner * elementBytes.i32,
    Math.abs(pick(values.view.strides, axis)) * elementBytes[values.view.type],
  );
  const bindable = Math.floor((capabilities.limits.maxBindingBytes * BINDING_SHARE) / strideBytes);
  const chunks = Math.ceil(count / Math.max(Math.min(MAX_CHUNK, bindable), 1));
  const chunk = Math.ceil(count / chunks);

  const padded = denseView("i32", shape.with(axis, chunks * chunk));
  const [entries, sorted, order] = ["entries", "sorted entries", "order"].map((name) =>
    draft.workspace(name, padded),
  ) as [SlotView, SlotView, SlotView];
  const part = ({ slot }: SlotView, start: number, end: number): SlotView => ({
    slot,
    view: sliceView(padded, axis, start, end),
  });
  // The padding is below every entry, so it stays at the end of the last chunk.
  draft.steps.push(
    ...elementSteps(entryProgram(clamps), [indices], part(entries, 0, count), [entryCount], capabilities),
    ...elementSteps(fillProgram("i32"), [], part(entries, count, chunks * chunk), [NO_INDEX], capabilities),
  );
  const ranking = { k: chunk, ascending: false, gives: ["values", "indices"] } as const;
  const sorting = planTopK(denseLines("i32", outer * chunks, inner, chunk), ranking, draft.target);
  include(draft, sorting, [entries, sorted, order]);

  const job = jobOf({
    ...scatter,
    indices: stretched(part(sorted, 0, count), values.view.shape),
    clamps: false,
  });
  for (let start = 0; start < count; start += chunk) {
    const one = sliceIndexed(job, axis, start, Math.min(start + chunk, count));
    for (const piece of piecesOf(one, capabilities))
      draft.steps.push(runsStep(piece, axis, order.slot, capabilities));
  }
}
