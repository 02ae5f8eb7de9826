// A GPU reads a contiguous segment once, into the registers of a team of invocations. Each invocation takes
// four lanes of one block. Short lines make small teams, and a workgroup holds as many teams as fit.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import { elementBytes } from "@samebit/kernel/ir";
import { pick, range } from "../../lists.js";
import type { Target } from "../../plan.js";
import { positionsFrom, type Word } from "../access.js";
import { divide, largestWorkgroup } from "../items.js";
import { sourceOf, type AxisJob } from "../job.js";
import { sizesOf } from "../lines.js";
import { BLOCK, LANES, SEGMENT, STEPS } from "../order.js";
import { identityOf, masked, running, sharedStates, type Fold, type State } from "../statistics.js";
import { numberSegments, type Extent, type Read, type Segment, type Walk } from "./walk.js";

const VECTOR = 4;
const BLOCK_INVOCATIONS = LANES / VECTOR;

interface Layout {
  readonly workgroupSize: number;
  readonly teamSize: number;
  /** Lines shorter than a block need fewer. */
  readonly steps: number;
  readonly aligned: boolean;
  readonly padBytes: number;
}

/** An invocation's part in its team. One that has no segment repeats another's, and stores nothing. */
interface Member {
  readonly rank: Word;
  readonly teamSize: Word;
  readonly active: Expr<"bool">;
}

/** The workgroup memory in which the teams exchange their sums. */
export function exchangeBytes({ statistics }: Pick<AxisJob, "statistics">, { capabilities }: Target): number {
  const each = statistics.reduce((sum, { fold }) => sum + fold.words * elementBytes[fold.type], 0);
  return each * VECTOR * largestWorkgroup(capabilities, SEGMENT / STEPS / VECTOR);
}

/** The workgroup and team sizes, where the device can hold a segment of that length. */
export function teamsFor(
  length: number,
  target: Target,
): Pick<Layout, "workgroupSize" | "teamSize"> | undefined {
  const largest = largestWorkgroup(target.capabilities, SEGMENT / STEPS / VECTOR);
  const workgroupSize = largest - (largest % BLOCK_INVOCATIONS);
  const teamSize = Math.ceil(Math.min(length, SEGMENT) / BLOCK) * BLOCK_INVOCATIONS;
  // The steps are unrolled, which is too much code where every fma is emulated.
  return teamSize <= workgroupSize && target.arithmetic.fusedFma ? { workgroupSize, teamSize } : undefined;
}

/** Folds the blocks' sums over the team's blocks and then over the lanes, and gives every member the total. */
function exchange(k: KernelBuilder, fold: Fold, sum: State, member: Member, length: number): State {
  const sums = sharedStates(k, fold, length);
  const load = (invocation: Word): State => sums.load(invocation.mul(VECTOR), VECTOR);
  const own = k.localId.x;
  const publish = (state: State): void => sums.store(own.mul(VECTOR), state);

  publish(sum);
  k.barrier();
  k.if(member.active.and(member.rank.lt(BLOCK_INVOCATIONS)), () => {
    const lanes = running(k, fold, VECTOR);
    k.for({ end: member.teamSize, step: BLOCK_INVOCATIONS }, (block) => lanes.add(load(own.add(block))));
    publish(lanes.get());
  });
  k.barrier();
  return range(BLOCK_INVOCATIONS)
    .map((rank) => load(own.sub(member.rank).add(rank)))
    .flatMap((state) => range(VECTOR).map((lane) => state.map((word) => word.lane(lane))))
    .reduce((total: State, lane) => fold.combine(total, lane), identityOf(k, fold, 1));
}

function teamSegment(
  k: KernelBuilder,
  { line, start, end }: Extent,
  read: Read,
  member: Member,
  layout: Layout,
): Segment {
  const { rank, active } = member;
  const { aligned, workgroupSize } = layout;
  const [block, group] = divide(rank, k.u32(BLOCK_INVOCATIONS));
  const first = start.add(block.mul(BLOCK)).add(group.mul(VECTOR));
  const steps = range(layout.steps).map((step) => {
    const at = first.add(step * LANES);
    const within = aligned ? { at: at.min(end.sub(VECTOR)), aligned } : { at, last: end.sub(1) };
    const values = read({ ...line, ...within, lanes: VECTOR });
    return { at, values, held: pick(values, 0) };
  });
  let { padBytes } = layout;

  return {
    line,
    once: (emit) => k.if(active.and(rank.eq(0)), emit),

    fold(fold, terms, keep) {
      let sum = identityOf(k, fold, VECTOR);
      for (const step of steps) {
        const positions = positionsFrom(k, step.at, VECTOR);
        const state = terms(step.values, positions);
        if (keep) step.held = pick(state, 0);
        sum = fold.combine(sum, masked(fold, (aligned ? step.at : positions).lt(end), state));
      }
      const length = workgroupSize * VECTOR + padBytes / elementBytes[fold.type];
      padBytes = 0;
      return exchange(k, fold, sum, member, length);
    },

    each(visit) {
      const guarded = (at: Word, value: Expr): void =>
        k.if(active.and(at.lt(end)), () => visit(value, { ...line, at, lanes: value.lanes, aligned }));
      for (const { at, held } of steps) {
        if (aligned) guarded(at, held);
        else for (const lane of range(VECTOR)) guarded(at.add(lane), held.lane(lane));
      }
    },
  };
}

/** `alignedOperands` says that they all are, for vectors of four. */
export function alongParallel(
  job: AxisJob,
  teams: Pick<Layout, "workgroupSize" | "teamSize">,
  alignedOperands: boolean,
): Walk {
  const { length } = sizesOf(sourceOf(job));
  const steps = [2, 4].find((count) => length <= count * LANES) ?? STEPS;
  const aligned = alignedOperands && length % VECTOR === 0;
  const layout = { ...teams, steps, aligned, padBytes: job.stage?.padBytes ?? 0 };
  const segments = numberSegments(job);
  const teamCount = Math.floor(teams.workgroupSize / teams.teamSize);
  return {
    key: `parallel ${steps}${aligned ? " aligned" : ""} ${layout.padBytes}`,
    keepsTerms: true,
    workgroupSize: teams.workgroupSize,
    grid: [Math.ceil(segments.count / teamCount), 1, 1],
    scalars: [segments.count, teams.teamSize, teamCount, ...segments.scalars],
    declare(k) {
      const count = k.scalar("count", "u32");
      const [teamSize, perWorkgroup] = [k.scalar("teamSize", "u32"), k.scalar("teams", "u32")];
      const locate = segments.declare(k);
      return (read, body) => {
        const [team, rank] = divide(k.localId.x, teamSize);
        const item = k.workgroupId.x.mul(perWorkgroup).add(team);
        const active = team.lt(perWorkgroup).and(item.lt(count));
        body(teamSegment(k, locate(item.min(count.sub(1))), read, { rank, teamSize, active }, layout));
      };
    },
  };
}
