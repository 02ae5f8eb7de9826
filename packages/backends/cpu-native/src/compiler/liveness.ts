// Drops the code that nothing needs, and finds the span of positions over which each value is needed.
// Control flow is structured, so one span is enough: a value that a loop reads lives to the loop's end.

import type { Item, Join, Virtual } from "./code.js";

export interface Interval {
  readonly value: Virtual;
  /** −1 for a constant, or a value that is there on entry. */
  start: number;
  end: number;
  /** In order. The allocator counts those that it has passed. */
  readonly uses: number[];
  passed: number;
  /** The loop's phi that it goes back to. In that register it needs no move. */
  hint: Interval | undefined;
  /** The register that it was last put in. */
  register: number;
  /** Whether anything reads it from memory. */
  spilled: boolean;
  /** Its place among its bank's slots in memory. */
  slot: number;
}

export interface Liveness<E> {
  readonly items: readonly Item<E>[];
  /** By id. A dead value has none. */
  readonly intervals: readonly (Interval | undefined)[];
  /** The position of the last branch back to each loop's header. */
  readonly loopEnds: ReadonlyMap<Join, number>;
}

function neededValues<E>(items: readonly Item<E>[]): (Interval | undefined)[] {
  const pending: Virtual[] = [];
  for (const item of items) {
    if (item.kind === "join" || (item.kind === "operation" && !item.hasEffect)) continue;
    if (item.operation) pending.push(...item.operation.inputs);
    if (item.kind === "operation" && item.result) pending.push(item.result);
  }
  const intervals: (Interval | undefined)[] = [];
  for (let value = pending.pop(); value; value = pending.pop()) {
    if (intervals[value.id]) continue;
    while (intervals.length < value.id) intervals.push(undefined);
    intervals[value.id] = {
      value,
      start: -1,
      end: -1,
      uses: [],
      passed: 0,
      hint: undefined,
      register: -1,
      spilled: false,
      slot: -1,
    };
    value.sources.forEach((source) => pending.push(source));
  }
  return intervals;
}

export function analyseLiveness<E>(all: readonly Item<E>[]): Liveness<E> {
  const intervals = neededValues(all);
  const items = all.filter((item) => item.kind !== "operation" || !item.result || intervals[item.result.id]);
  const loopEnds = new Map<Join, number>();
  items.forEach((item, position) => {
    if (item.kind === "branch" && item.to.follows === "loop") loopEnds.set(item.to, position);
  });

  /** Outermost first. */
  const loops: { start: number; end: number }[] = [];
  let position = 0;
  const define = ({ id }: Virtual): void => {
    const interval = intervals[id];
    if (interval) interval.start = interval.end = position;
  };
  const use = ({ id }: Virtual): void => {
    const interval = intervals[id];
    if (!interval) return;
    const around = loops.find(({ start }) => start > interval.start);
    interval.uses.push(position);
    interval.end = Math.max(interval.end, around ? around.end + 1 : position);
  };
  for (const item of items) {
    if (item.kind === "join") {
      if (item.follows === "loop") loops.push({ start: position, end: loopEnds.get(item) ?? position });
      item.phis.forEach(define);
    } else item.operation?.inputs.forEach(use);
    if (item.kind === "operation" && item.result) define(item.result);
    if (item.kind === "branch") {
      const returns = loops.at(-1)?.end === position;
      item.values.forEach((value, at) => {
        const phi = item.to.phis[at];
        const interval = value && intervals[value.id];
        if (!phi || !intervals[phi.id] || !interval) return;
        use(interval.value);
        if (returns) interval.hint = intervals[phi.id];
      });
      if (returns) loops.pop();
    }
    position++;
  }
  return { items, intervals, loopEnds };
}

export interface LoopDemand {
  /** The values from before the loop that it reads, the most used first. */
  readonly invariants: readonly Interval[];
  /** For each bank, the most values of its own that it holds at once. */
  readonly peaks: readonly number[];
}

export function loopDemand<E>({ items, intervals, loopEnds }: Liveness<E>, start: number): LoopDemand {
  const end = loopEnds.get(items[start] as Join) ?? start;
  const weights = new Map<Interval, number>();
  const [counts, peaks] = [new Int32Array(3), [0, 0, 0]];
  const endings = new Int32Array((end - start + 2) * 3);
  const define = (value: Virtual | undefined): void => {
    const interval = value && intervals[value.id];
    if (!interval) return;
    const { bank } = interval.value;
    const ending = (Math.max(interval.end, interval.start + 1) - start) * 3 + bank;
    endings[ending] = (endings[ending] ?? 0) + 1;
    counts[bank] = (counts[bank] ?? 0) + 1;
    peaks[bank] = Math.max(peaks[bank] ?? 0, counts[bank]);
  };
  items.slice(start, end + 1).forEach((item, at) => {
    for (let bank = 0; bank < 3; bank++) counts[bank] = (counts[bank] ?? 0) - (endings[at * 3 + bank] ?? 0);
    if (item.kind === "join") {
      item.phis.forEach(define);
      return;
    }
    if (item.kind === "operation") define(item.result);
    item.operation?.inputs.forEach(({ id }) => {
      const interval = intervals[id];
      if (interval && interval.start < start)
        weights.set(interval, (weights.get(interval) ?? 0) + item.weight);
    });
  });
  return { invariants: [...weights].sort((a, b) => b[1] - a[1]).map(([interval]) => interval), peaks };
}
