// On a GPU, a team of invocations shares a contiguous segment, and each takes four lanes of one block. Short
// lines make small teams, and a workgroup holds as many teams as fit.
//
// With its steps unrolled, a team reads the segment once, into registers. With its steps in a loop, it reads
// and computes again in each pass, but one small kernel serves every length and alignment.

import type { Expr, KernelBuilder } from "@samebit/kernel/internal";
import { elementBytes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { positionsFrom } from "../../elementwise/span.js";
import { range } from "../../lists.js";
import type { Word } from "../access.js";
import type { Value } from "../graph.js";
import { divide, largestWorkgroup } from "../items.js";
import { statisticsOf, type AxisJob } from "../job.js";
import { sizesOf } from "../lines.js";
import { BLOCK, LANES, SEGMENT, STEPS } from "../order.js";
import {
  identityOf,
  masked,
  running,
  sharedStates,
  stateBytes,
  type Fold,
  type State,
} from "../statistics.js";
import { numberSegments, type Computed, type Extent, type Segment, type Visit, type Walk } from "./walk.js";

const VECTOR = 4;
const BLOCK_INVOCATIONS = LANES / VECTOR;

interface Teams {
  readonly workgroupSize: number;
  readonly teamSize: number;
}

interface Layout extends Teams {
  /** Lines shorter than a block need fewer. */
  readonly steps: number | "loop";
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
export function exchangeBytes(job: AxisJob, capabilities: Capabilities): number {
  return stateBytes(statisticsOf(job)) * VECTOR * largestWorkgroup(capabilities, SEGMENT / STEPS / VECTOR);
}

/** The workgroup and team sizes, where the device can hold a segment of the job. */
export function teamsFor(job: AxisJob, capabilities: Capabilities): Teams | undefined {
  const largest = largestWorkgroup(capabilities, SEGMENT / STEPS / VECTOR);
  const workgroupSize = largest - (largest % BLOCK_INVOCATIONS);
  const teamSize = Math.ceil(Math.min(sizesOf(job.positions).length, SEGMENT) / BLOCK) * BLOCK_INVOCATIONS;
  const fits =
    teamSize <= workgroupSize && exchangeBytes(job, capabilities) <= capabilities.limits.maxWorkgroupBytes;
  return fits ? { workgroupSize, teamSize } : undefined;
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
  member: Member,
  layout: Layout,
): Segment {
  const { rank, active } = member;
  const { aligned, workgroupSize, steps } = layout;
  const [block, group] = divide(rank, k.u32(BLOCK_INVOCATIONS));
  const first = start.add(block.mul(BLOCK)).add(group.mul(VECTOR));
  const visitAt = (at: Word): Visit => {
    const within = aligned ? { at: at.min(end.sub(VECTOR)), aligned } : { at, last: end.sub(1) };
    return { place: { ...line, ...within, lanes: VECTOR }, positions: positionsFrom(k, at, VECTOR) };
  };
  const loop = (emit: (at: Word) => void): void =>
    k.for({ start: first, end: active.select(first.add(BLOCK).min(end), 0), step: LANES }, emit);
  const unrolled = range(steps === "loop" ? 0 : steps).map((step) => {
    const at = first.add(step * LANES);
    return { at, visit: { ...visitAt(at), registers: new Map<Value, Computed>() } };
  });
  let { padBytes } = layout;

  return {
    line,
    once: (emit) => k.if(active.and(rank.eq(0)), emit),

    fold(fold, terms) {
      const term = (at: Word, visit: Visit): State =>
        masked(fold, (aligned ? at : visit.positions).lt(end), terms(visit));
      const looped = (): State => {
        const total = running(k, fold, VECTOR);
        loop((at) => total.add(term(at, visitAt(at))));
        return total.get();
      };
      const sum =
        steps === "loop"
          ? looped()
          : unrolled
              .map(({ at, visit }) => term(at, visit))
              .reduce((total, next) => fold.combine(total, next), identityOf(k, fold, VECTOR));
      const length = workgroupSize * VECTOR + padBytes / elementBytes[fold.type];
      padBytes = 0;
      return exchange(k, fold, sum, member, length);
    },

    each(emit) {
      if (steps === "loop") loop((at) => emit(visitAt(at)));
      for (const { at, visit } of unrolled) k.if(active.and(at.lt(end)), () => emit(visit));
    },
  };
}

/** Unrolled steps load whole vectors where the operands are aligned for four lanes. */
export function alongParallel(
  job: AxisJob,
  teams: Teams,
  form: "loop" | "unrolled" | "aligned",
  capabilities: Capabilities,
): Walk {
  const { length } = sizesOf(job.positions);
  const steps = form === "loop" ? form : ([2, 4].find((count) => length <= count * LANES) ?? STEPS);
  const aligned = form === "aligned" && length % VECTOR === 0;
  const layout = { ...teams, steps, aligned, padBytes: job.padBytes ?? 0 };
  const segments = numberSegments(job.positions);
  const teamCount = Math.floor(teams.workgroupSize / teams.teamSize);
  return {
    key: `parallel ${steps}${aligned ? " aligned" : ""} ${layout.padBytes}`,
    stateBytes: exchangeBytes(job, capabilities) + layout.padBytes,
    keeping: form === "loop" ? undefined : "registers",
    workgroupSize: teams.workgroupSize,
    grid: [Math.ceil(segments.count / teamCount), 1, 1],
    scalars: [segments.count, teams.teamSize, teamCount, ...segments.scalars],
    declare(k) {
      const count = k.scalar("count", "u32");
      const [teamSize, perWorkgroup] = [k.scalar("teamSize", "u32"), k.scalar("teams", "u32")];
      const locate = segments.declare(k);
      return (body) => {
        const [team, rank] = divide(k.localId.x, teamSize);
        const item = k.workgroupId.x.mul(perWorkgroup).add(team);
        const active = team.lt(perWorkgroup).and(item.lt(count));
        body(teamSegment(k, locate(item.min(count.sub(1))), { rank, teamSize, active }, layout));
      };
    },
  };
}
