// Runs a cell along sequences. A compiled block of steps is replayed, so a long sequence is never traced whole.

import { arange, compile, concat, expandDims, failIf, flip, greater, less, logicalOr } from "@samebit/core";
import {
  reshape,
  slice,
  split,
  stack,
  transpose,
  where,
  zeros,
  type DType,
  type Tensor,
} from "@samebit/core";
import { invalidInput } from "../../errors.js";
import type { Floats } from "./activations.js";
import type { State, Step, Weights } from "./cells.js";
import { isQuantised, matrixOf, project, rowOf, type Matrix } from "./matrices.js";

/** A power of two. The last steps take smaller powers, so a few traces serve every length. */
const BLOCK_STEPS = 32;

export interface Direction {
  readonly step: Step;
  readonly isReverse: boolean;
}

/** Checked, and in ONNX's shapes. */
export interface Operands {
  readonly x: Floats;
  readonly w: Matrix;
  readonly r: Matrix;
  readonly bias: Floats | undefined;
  readonly lengths: Tensor<"i32"> | undefined;
  readonly initial: readonly (Floats | undefined)[];
  readonly peepholes: Floats | undefined;
}

/** Gives Y, and then each part of the last state. */
export type Layer = (operands: Operands) => Floats[];

interface Result {
  /** `[steps, batch, hidden]`. */
  readonly outputs: Floats;
  readonly state: State;
}

/** `isActive` is `[steps, batch, 1]`. Past its end, a sequence keeps its state and gives zeros. */
type Advance = (
  inputs: Floats,
  isActive: Tensor<"bool"> | undefined,
  state: State,
  weights: Weights,
) => Result;

const mapState = <T>(parts: readonly T[], change: (part: T, at: number) => Floats): State =>
  parts.map(change) as readonly Floats[] as State;

function advanceBy(step: Step): Advance {
  return compile((inputs, isActive, first, weights) => {
    let state = first;
    const rows = Array.from({ length: inputs.shape[0] ?? 0 }, (_, at) => {
      const [next, goes] = [step(rowOf(inputs, at), state, weights), isActive && rowOf(isActive, at)];
      state = goes ? mapState(state, (old, part) => where(goes, next[part] as Floats, old)) : next;
      return state[0];
    });
    const outputs = stack(rows);
    return { outputs: isActive ? where(isActive, outputs, 0) : outputs, state };
  });
}

function* blocksOf(steps: number): Generator<{ start: number; end: number }> {
  for (let start = 0, size = BLOCK_STEPS; start < steps; start += size) {
    while (size > steps - start) size /= 2;
    yield { start, end: start + size };
  }
}

function activeSteps(lengths: Tensor<"i32">, steps: number): Tensor<"bool"> {
  const checked = failIf(lengths, logicalOr(less(lengths, 0), greater(lengths, steps)), ([row]) =>
    invalidInput(`sequence_lens[${row}] must lie between 0 and the ${steps} steps of X`),
  );
  return less(reshape(arange(lengths.runtime, steps), [steps, 1, 1]), expandDims(checked, { axis: 1 }));
}

export function layerOf(directions: readonly Direction[], isBatchFirst: boolean): Layer {
  const turned = (all: Floats): Floats => (isBatchFirst ? transpose(all, { axes: [1, 0, 2] }) : all);
  const advances = directions.map(({ step }) => advanceBy(step));

  function along(side: number, operands: Operands, isActive: Tensor<"bool"> | undefined): Result {
    const { x, w, r, bias, initial, peepholes } = operands;
    const [[steps = 0, batch = 0], size = 0] = [x.shape, isQuantised(r) ? r.codes.shape[1] : r.shape[2]];
    const blank = (shape: readonly number[]): Floats => zeros(x.runtime, shape, { dtype: x.dtype });
    if (steps === 0)
      return { outputs: blank([0, batch, size]), state: mapState(initial, () => blank([batch, size])) };

    const inOrder = <T extends DType>(all: Tensor<T>): Tensor<T> =>
      directions[side]?.isReverse ? flip(all, { axis: 0 }) : all;
    const [inputBias, ownBias] = bias ? split(rowOf(bias, side), 2) : [];
    const weights = {
      recurrence: matrixOf(r, side),
      bias: ownBias,
      peepholes: peepholes && rowOf(peepholes, side),
    };
    // Padding must not widen the range of the codes.
    const seen = isActive && isQuantised(w) ? where(isActive, x, 0) : x;
    const inputs = project(inOrder(seen), matrixOf(w, side), inputBias);
    const mask = isActive && inOrder(isActive);

    let state = mapState(initial, (part) => (part ? rowOf(part, side) : blank([batch, size])));
    const blocks = Array.from(blocksOf(steps), (block) => {
      const result = (advances[side] as Advance)(
        slice(inputs, block),
        mask && slice(mask, block),
        state,
        weights,
      );
      state = result.state;
      return result.outputs;
    });
    const hasSteps = isActive && rowOf(isActive, 0);
    return {
      outputs: inOrder(concat(blocks)),
      state: hasSteps ? mapState(state, (part) => where(hasSteps, part, 0)) : state,
    };
  }

  function run(operands: Operands): Floats[] {
    const [x, { lengths }] = [turned(operands.x), operands];
    const initial = operands.initial.map((part) => part && turned(part));
    const isActive = lengths && activeSteps(lengths, x.shape[0] ?? 0);
    const results = directions.map((_, side) => along(side, { ...operands, x, initial }, isActive));
    return [
      stack(
        results.map(({ outputs }) => turned(outputs)),
        { axis: isBatchFirst ? 2 : 1 },
      ),
      ...initial.map((_, part) =>
        stack(
          results.map(({ state }) => state[part] as Floats),
          { axis: isBatchFirst ? 1 : 0 },
        ),
      ),
    ];
  }

  // A stream brings a few steps at a time, and those are one replay.
  const runShort = compile(run);
  return (operands) => {
    const { shape, runtime } = operands.x;
    return (shape[isBatchFirst ? 1 : 0] ?? 0) <= BLOCK_STEPS
      ? runShort(operands)
      : runtime.scope(() => run(operands));
  };
}
