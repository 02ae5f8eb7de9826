// Sorts short lines in one launch, with no branch and no workspace. Each element counts those that go before it,
// which gives its place. An invocation takes one element, or on a processor, a vector of them.

import { buildKernel, type Expr, type KernelBuilder } from "@samebit/kernel/internal";
import type { Capabilities } from "@samebit/plugin-api";
import type { SlotView } from "../../elementwise/job.js";
import { positionsFrom } from "../../elementwise/span.js";
import { pick } from "../../lists.js";
import type { Step } from "../../plan.js";
import { bindLines, type Word } from "../access.js";
import { divide, shareItems } from "../items.js";
import { AXIS, isBindable, sizesOf } from "../lines.js";
import { outranks, toEntry, type Key } from "../ranking.js";
import { asNumber } from "../statistics.js";
import { facing, type Ranking } from "./packing.js";

/** The work grows with the square of the length, and a processor's vectors divide it. */
const MOST_ELEMENTS = { parallel: 64, forEachLane: 6 };

export function suitsShortLines(
  x: SlotView,
  outputs: readonly SlotView[],
  capabilities: Capabilities,
): boolean {
  const { serialLanes } = capabilities;
  const most = serialLanes ? serialLanes * MOST_ELEMENTS.forEachLane : MOST_ELEMENTS.parallel;
  return (
    sizesOf(x.view).length <= most && [x, ...outputs].every(({ view }) => isBindable(view, capabilities))
  );
}

export function shortLinesStep(
  x: SlotView,
  ranking: Ranking,
  outputs: readonly SlotView[],
  capabilities: Capabilities,
): Step {
  const lanes = capabilities.serialLanes ?? 1;
  const { inner, lines, length } = sizesOf(x.view);
  const bound = [x, ...outputs].map((operand) => bindLines(operand, AXIS, capabilities));
  const vectors = Math.ceil(length / lanes);
  const items = shareItems(lines * vectors, Math.min(length, lanes), capabilities);

  function build(k: KernelBuilder): void {
    const accesses = bound.map((operand, at) => operand.declare(k, at === 0 ? "input" : "output"));
    const forEachItem = items.declare(k);
    const scalar = (name: string): Word => k.scalar(name, "u32");
    const [inners, parts, end, wanted] = [scalar("inner"), scalar("vectors"), scalar("length"), scalar("k")];
    const ranks = lanes > 1 ? k.shared("ranks", "u32", lanes) : undefined;

    forEachItem((item) => {
      const [line, part] = divide(item, parts);
      const [outer, inner] = divide(line, inners);
      const first = part.mul(lanes);
      const load = (at: Word): Expr => pick(accesses, 0).load({ outer, inner, at, lanes: 1 });
      const entryOf = (value: Expr, index: Word): Key[] => facing(toEntry(asNumber(value), index), ranking);
      const store = (at: Word, rank: Word): void =>
        k.if(rank.lt(wanted), () => {
          for (const [output, what] of ranking.gives.entries()) {
            const value = what === "values" ? load(at) : at.bitcast("i32");
            pick(accesses, 1 + output).store({ outer, inner, at: rank, lanes: 1 }, value);
          }
        });

      const count = lanes > 1 ? end.sub(first) : undefined;
      const values = pick(accesses, 0).load({ outer, inner, at: first, lanes, count });
      const own = entryOf(values, positionsFrom(k, first, lanes));
      const rank = k.variable(k.u32(0).splat(lanes));
      k.for(end, (other) => {
        const rival = entryOf(load(other), other);
        rank.set(outranks(rival, own).select(rank.get().add(1), rank.get()));
      });
      if (ranks) {
        ranks.store(0, rank.get(), { aligned: true });
        k.for(end.sub(first).min(lanes), (lane) => store(first.add(lane), ranks.load(lane)));
      } else store(first, rank.get());
    });
  }

  return {
    program: {
      key: `rank short lines ${ranking.ascending} ${ranking.gives.join()} ${bound.map(({ key }) => key).join()}`,
      build: () => buildKernel({ name: "rank", workgroupSize: items.workgroupSize }, build),
    },
    buffers: bound.map(({ binding }) => binding),
    scalars: [
      ...bound.flatMap(({ scalars }) => scalars),
      ...items.scalars,
      inner,
      vectors,
      length,
      ranking.k,
    ],
    grid: items.grid,
  };
}
