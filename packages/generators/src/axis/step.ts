// One launch of a job whose operands can all be bound: picks the walk, and writes the kernel over it.

import { buildKernel, type Expr, type KernelBuilder } from "@samebit/kernel/internal";
import { computeType, type Lanes } from "@samebit/kernel/ir";
import { argumentWords } from "../elementwise/program.js";
import { pick, range } from "../lists.js";
import type { Step, Target, View } from "../plan.js";
import { addressOf, bindLines, type BoundLines } from "./access.js";
import { mapViews, operandsOf, sourceOf, type AxisJob } from "./job.js";
import { AXIS, INNER, sizesOf } from "./lines.js";
import { LANES } from "./order.js";
import { asNumber, type State, type Statistic } from "./statistics.js";
import { acrossTiled, suitsTiles } from "./walks/across-tiled.js";
import { across } from "./walks/across.js";
import { alongParallel, teamsFor } from "./walks/along-parallel.js";
import { alongSerial } from "./walks/along-serial.js";
import type { Scribble, Segment, Walk } from "./walks/walk.js";

/** Whether the device's vectors can follow the axis of these lines. */
export function goesAlong(source: View, target: Target): boolean {
  const { length } = sizesOf(source);
  if (source.strides[AXIS] !== 1 || length <= LANES) return false;
  return target.capabilities.serialLanes !== undefined || teamsFor(length, target) !== undefined;
}

/** Vectors wider than the processor's own give it independent chains to overlap, and whole cache lines. */
function serialVector({ capabilities, arithmetic }: Target): Lanes | undefined {
  return capabilities.serialLanes && (arithmetic.fusedFma ? capabilities.limits.maxVectorLanes : 4);
}

function walkAlong(job: AxisJob, bound: readonly BoundLines[], target: Target): Walk {
  const lanes = serialVector(target);
  const teams = teamsFor(sizesOf(sourceOf(job)).length, target);
  if (lanes !== undefined || !teams) return alongSerial(job, lanes ?? 4, target.capabilities);
  const vectors = job.stage ? bound : bound.slice(0, job.sources.length);
  return alongParallel(
    job,
    teams,
    vectors.every((operand) => operand.isAligned(4)),
  );
}

function walkAcross(job: AxisJob, bound: readonly BoundLines[], target: Target): Walk {
  const lanes = serialVector(target);
  if (lanes !== undefined) return (suitsTiles(job) ? acrossTiled : across)(job, lanes, target.capabilities);
  const source = sourceOf(job);
  const divisible = source.strides[INNER] === 1 && sizesOf(source).inner % 4 === 0;
  const vectors = divisible && target.arithmetic.fusedFma && bound.every((operand) => operand.isAligned(4));
  return across(job, vectors ? 4 : 1, target.capabilities);
}

/** Vectors across lines follow `inner`, so that must be the dimension in which there are lines. */
function withInnerLines(job: AxisJob): AxisJob {
  const swap = (sizes: readonly number[]): number[] => [1, 0, 2].map((from) => pick(sizes, from));
  if (sizesOf(sourceOf(job)).inner > 1) return job;
  return mapViews(job, (view) => ({ ...view, shape: swap(view.shape), strides: swap(view.strides) }));
}

function statisticKey({ term, fold, finish }: Statistic): string {
  return `${term?.key ?? ""}>${fold.key}>${finish?.key ?? ""}`;
}

function numberWords({ fold, finish }: Statistic): number[] {
  return (finish?.numbers ?? []).flatMap((number) => argumentWords(fold.type, number));
}

/** Declares the statistics' scalars. The function that it gives adds their results to the `earlier` ones. */
function declareStatistics(
  k: KernelBuilder,
  { statistics }: AxisJob,
  keep: boolean,
): (segment: Segment, earlier: readonly Expr[]) => State {
  const firstIndex = k.scalar("firstIndex", "u32");
  const numbers = statistics.map(({ fold, finish }) =>
    (finish?.numbers ?? []).map(() => k.scalar("number", fold.type)),
  );
  return (segment, earlier) =>
    statistics.reduce((known, { term, fold, finish }, at) => {
      const state = segment.fold(
        fold,
        (values, positions) => term?.emit(pick(values, 0), known, positions.add(firstIndex)) ?? values,
        keep && at === statistics.length - 1,
      );
      return [...known, ...(finish ? [finish.emit(state, pick(numbers, at))] : state)];
    }, earlier);
}

export function axisStep(given: AxisJob, target: Target): Step {
  const along = !given.lanesApart && goesAlong(sourceOf(given), target);
  const job = along ? given : withInnerLines(given);
  const direction = along ? AXIS : INNER;
  const { sources, others, stage, statistics } = job;
  const bound = operandsOf(job).map((operand) => bindLines(operand, direction, target.capabilities));
  const walk = (along ? walkAlong : walkAcross)(job, bound, target);
  const keep = stage?.hasCostlyTerm === true && walk.keepsTerms;
  const program = stage?.program(keep);
  const positions = stage && program?.usesIndex ? addressOf(stage.positions, direction) : undefined;
  const inputCount = sources.length + others.length;

  function build(k: KernelBuilder): void {
    const accesses = bound.map((operand, at) => operand.declare(k, at < inputCount ? "input" : "output"));
    const [read, further] = [accesses.slice(0, sources.length), accesses.slice(sources.length, inputCount)];
    const outputs = accesses.slice(inputCount);
    const positionOf = positions?.declare(k);
    const compute = declareStatistics(k, job, keep);
    const run = walk.declare(k);
    const numbers = (program?.arguments ?? []).map((type) => k.scalar("argument", type));

    function reduce(segment: Segment): void {
      const { line } = segment;
      const results = compute(
        segment,
        further.map((input) => input.load(line)),
      ).slice(further.length);
      const typed = results.map((result, at) =>
        job.outputs[at]?.view.type === "bool" ? result.ne(0) : result,
      );
      segment.once(() => outputs.forEach((output, at) => output.store(line, pick(typed, at))));
    }

    function normalise(segment: Segment): void {
      const known = compute(segment, []);
      segment.each((value, place) => {
        const { lanes } = place;
        const inputs = [
          value,
          ...known.map((one) => one.splat(lanes)),
          ...further.map((input) => input.load(place)),
        ];
        const index = k.vector(range(lanes).map((lane) => positionOf?.(place, lane) ?? k.u32(0)));
        const results = program?.emit(k, { inputs, arguments: numbers, index }) ?? [];
        outputs.forEach((output, at) => output.store(place, pick(results, at).splat(lanes)));
      });
    }

    const scribble: Scribble = (place, value) =>
      pick(outputs, 0).store(place, value.cast(computeType(pick(job.outputs, 0).view.type)));
    run(
      (place) => read.map((source) => asNumber(source.load(place))),
      program ? normalise : reduce,
      scribble,
    );
  }

  const name = program ? "normalise" : "reduce";
  const operandKeys = `${sources.length} ${others.length} ${bound.map(({ key }) => key).join()} ${positions?.key ?? ""}`;
  return {
    program: {
      key: [name, walk.key, ...statistics.map(statisticKey), operandKeys, program?.key ?? ""].join("|"),
      build: () => buildKernel({ name, workgroupSize: walk.workgroupSize }, build),
    },
    buffers: bound.map(({ binding }) => binding),
    scalars: [
      ...bound.flatMap(({ scalars }) => scalars),
      ...(positions?.scalars ?? []),
      job.firstIndex,
      ...statistics.flatMap(numberWords),
      ...walk.scalars,
    ],
    takesArguments: program !== undefined,
    grid: walk.grid,
  };
}
