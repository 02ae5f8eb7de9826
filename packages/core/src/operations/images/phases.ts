// Cuts a transposed convolution into ordinary ones, along one axis.
//
// Tap t carries element i to result i·stride + t·dilation − padding. So only every few taps reach one result, and
// those same taps reach every result a stride away. Such a set of results is a phase. It is a convolution of stride 1
// with its own taps in reverse, and no multiplication is spent on the gaps between elements.

import type { Slide } from "@samebit/generators";

/** Neighbouring phases that read the same elements, and so can be further channels of one convolution. */
export interface Phases {
  readonly count: number;
  readonly slide: Slide;
  /** The first phase's first tap in the convolution, and the step to its next. Each later phase's are one higher. */
  readonly firstTap: number;
  readonly tapStep: number;
  /** The first phase's first result. Its next is a stride on, and the next phase's a dilation. */
  readonly firstResult: number;
}

const greatestDivisor = (a: number, b: number): number => (b === 0 ? a : greatestDivisor(b, a % b));

/** The slide's `positions` are the results. `hasGaps` tells that no tap can reach some of them. */
export function phasesOf({ window, stride, dilation, padding, positions }: Slide): {
  all: Phases[];
  hasGaps: boolean;
} {
  const common = greatestDivisor(stride, dilation);
  const [period, spacing] = [stride / common, dilation / common];
  const all: Phases[] = [];
  for (let tap = 0; tap < Math.min(period, window); tap++) {
    const shift = tap * dilation - padding;
    const [first, last] = [Math.ceil(-shift / stride), Math.floor((positions - 1 - shift) / stride)];
    if (last < first) continue;
    const taps = Math.ceil((window - tap) / period);
    const slide = {
      window: taps,
      stride: 1,
      dilation: spacing,
      padding: (taps - 1) * spacing - first,
      positions: last - first + 1,
    };
    const own = {
      count: 1,
      slide,
      firstTap: tap + (taps - 1) * period,
      tapStep: -period,
      firstResult: first * stride + shift,
    };
    const before = all.at(-1);
    const joins =
      before?.firstTap === own.firstTap - (before?.count ?? 0) &&
      (["window", "padding", "positions"] as const).every((name) => before.slide[name] === slide[name]);
    if (joins) all.splice(-1, 1, { ...before, count: before.count + 1 });
    else all.push(own);
  }
  const reached = all.reduce((sum, { count, slide }) => sum + count * slide.positions, 0);
  return { all, hasGaps: reached < positions };
}

/** The phases' positions from `start` on. */
export function slicePhases(phases: Phases, stride: number, start: number, positions: number): Phases {
  const slide = { ...phases.slide, padding: phases.slide.padding - start, positions };
  return { ...phases, slide, firstResult: phases.firstResult + start * stride };
}
