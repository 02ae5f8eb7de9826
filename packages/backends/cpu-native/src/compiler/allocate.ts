// Register allocation, in one walk over the code. Where registers run out, the value whose next use is furthest
// gives way (Belady's rule). A value is assigned once, so one store after its definition serves every reload.
// A loop's registers are planned on entry, so that its body neither stores nor reloads what it need not.

import type { Bank, Item, Join, Operation, Virtual } from "./code.js";
import { holdingsAtJoin, holdingsAtLoop, movesBetween } from "./joins.js";
import type { Arrival, Holdings, Location, Move, Registers } from "./joins.js";
import { analyseLiveness, loopDemand, type Interval, type Liveness } from "./liveness.js";

export interface Edge {
  readonly to: Join;
  moves: readonly Move[];
}

export type Step<E> =
  | { readonly kind: "operation"; readonly encode: E; readonly result: number; readonly inputs: Location[] }
  /** One whose `to` is a home is needed only if the value is `spilled`. */
  | ({ readonly kind: "move" } & Move)
  | {
      readonly kind: "branch";
      readonly encode: E | undefined;
      readonly inputs: Location[];
      readonly edge: Edge;
    }
  | Join;

export interface Allocation<E> {
  readonly steps: readonly Step<E>[];
  /** The slots in memory that each bank needs. */
  readonly slots: Readonly<Record<Bank, number>>;
}

interface Departure extends Edge {
  readonly holdings: Holdings;
  readonly arrivals: readonly Arrival[];
}

/** Slot 0 of each bank breaks cycles of moves. */
function assignSlots(intervals: readonly (Interval | undefined)[]): Record<Bank, number> {
  const spilled = intervals.flatMap((one) => (one?.spilled && !one.value.constant ? [one] : []));
  const ending = spilled.toSorted((a, b) => b.end - a.end);
  const free: Record<Bank, number[]> = [[], [], []];
  const counts: Record<Bank, number> = [1, 1, 1];
  for (const interval of spilled.sort((a, b) => a.start - b.start)) {
    for (let last = ending.at(-1); last && last.end < interval.start; last = ending.at(-1)) {
      free[last.value.bank].push(last.slot);
      ending.pop();
    }
    const { bank } = interval.value;
    interval.slot = free[bank].pop() ?? counts[bank]++;
  }
  return counts;
}

class Allocator<E> {
  readonly #liveness: Liveness<E>;
  readonly #registers: Registers;
  readonly #steps: Step<E>[] = [];
  readonly #departures = new Map<Join, Departure[]>();
  readonly #atJoins = new Map<Join, Holdings>();
  #held: Holdings;
  #position = -1;

  constructor(items: readonly Item<E>[], registers: Registers) {
    this.#liveness = analyseLiveness(items);
    this.#registers = registers;
    this.#held = Array.from({ length: Math.max(...Object.values(registers).flat()) + 1 });
  }

  run(entry: ReadonlyMap<Virtual, number>): Allocation<E> {
    const { items, intervals } = this.#liveness;
    for (const [{ id }, register] of entry) if (intervals[id]) this.#define(intervals[id], register);
    for (const item of items) {
      this.#position++;
      if (item.kind === "operation") this.#operation(item.operation, item.result);
      else if (item.kind === "branch") this.#branch(item);
      else this.#join(item);
    }
    for (const [join, after] of this.#atJoins) {
      for (const edge of this.#departures.get(join) ?? [])
        edge.moves = movesBetween(edge.holdings, after, edge.arrivals, (value) => ({ ...value, slot: 0 }));
    }
    return { steps: this.#steps, slots: assignSlots(intervals) };
  }

  #interval({ id }: Virtual): Interval {
    const interval = this.#liveness.intervals[id];
    if (!interval) throw new RangeError("Live code reads a dead value");
    return interval;
  }

  #isHeld(interval: Interval): boolean {
    return this.#held[interval.register] === interval;
  }

  #define(interval: Interval, register: number): void {
    this.#held[register] = interval;
    interval.register = register;
    if (!interval.value.constant)
      this.#steps.push({ kind: "move", value: interval, to: interval, from: register });
  }

  /** A free register, or else the one whose value is next needed last. */
  #take(bank: Bank, inputs: readonly Interval[]): number {
    const position = this.#position;
    const registers = this.#registers[bank];
    const free = registers.find((register) => (this.#held[register]?.end ?? -1) < position);
    if (free !== undefined) return free;
    let best = -1;
    let furthest = -1;
    for (const register of registers) {
      const held = this.#held[register];
      if (!held || inputs.includes(held)) continue;
      while ((held.uses[held.passed] ?? Infinity) <= position) held.passed++;
      const next = held.uses[held.passed] ?? held.end;
      if (next <= furthest) continue;
      best = register;
      furthest = next;
    }
    return best;
  }

  #locate(inputs: readonly Interval[], inMemory: number): Location[] {
    const folded = inputs.findLast(
      (input, at) =>
        (inMemory >> at) & 1 && !this.#isHeld(input) && inputs.indexOf(input) === inputs.lastIndexOf(input),
    );
    return inputs.map((input) => {
      if (this.#isHeld(input)) return input.register;
      input.spilled = true;
      if (input === folded) return input;
      input.register = this.#take(input.value.bank, inputs);
      this.#held[input.register] = input;
      this.#steps.push({ kind: "move", value: input, to: input.register, from: input });
      return input.register;
    });
  }

  #registerFor({ hint, value: { bank } }: Interval, inputs: readonly Interval[], early: boolean): number {
    const lastFree = early ? this.#position - 1 : this.#position;
    const isFree = (register: number): boolean =>
      register >= 0 && (this.#held[register]?.end ?? -1) <= lastFree;
    if (hint && isFree(hint.register)) return hint.register;
    const dying = inputs.find((one) => one.value.bank === bank && this.#isHeld(one) && isFree(one.register));
    return dying?.register ?? this.#take(bank, inputs);
  }

  #operation({ inputs: values, inMemory, early = false, encode }: Operation<E>, value?: Virtual): void {
    const read = values.map((input) => this.#interval(input));
    const inputs = this.#locate(read, inMemory);
    const interval = value && this.#interval(value);
    const result = interval ? this.#registerFor(interval, read, early) : -1;
    this.#steps.push({ kind: "operation", encode, result, inputs });
    if (interval) this.#define(interval, result);
  }

  #branch({ operation, to, values }: Extract<Item<E>, { kind: "branch" }>): void {
    const { intervals } = this.#liveness;
    const read = (operation?.inputs ?? []).map((input) => this.#interval(input));
    const inputs = this.#locate(read, operation?.inMemory ?? 0);
    const arrivals: Arrival[] = [];
    to.phis.forEach(({ id }, at) => {
      const phi = intervals[id];
      if (phi) arrivals.push({ phi, value: values[at] && this.#interval(values[at]) });
    });
    const edge = { to, moves: [], holdings: this.#held.slice(), arrivals };
    const departures = this.#departures.get(to) ?? [];
    departures.push(edge);
    this.#departures.set(to, departures);
    this.#steps.push({ kind: "branch", encode: operation?.encode, inputs, edge });
  }

  #join(join: Join): void {
    const [position, registers] = [this.#position, this.#registers];
    const edge = this.#departures.get(join)?.at(join.follows === "last" ? -1 : 0);
    const { holdings = this.#held, arrivals = [] } = edge ?? {};
    const after =
      join.follows === "loop"
        ? holdingsAtLoop(holdings, arrivals, position, registers, loopDemand(this.#liveness, position))
        : holdingsAtJoin(holdings, arrivals, position, registers);
    this.#atJoins.set(join, after);
    this.#held = [...after];
    this.#steps.push(join);
    after.forEach((held, register) => held && (held.register = register));
    for (const { phi } of arrivals) {
      if (this.#isHeld(phi)) this.#define(phi, phi.register);
      else {
        // Branches write its slot while they read others, so no value that is live at one of them may share it.
        phi.start = -1;
        phi.end = Math.max(phi.end, this.#liveness.loopEnds.get(join) ?? 0);
      }
    }
  }
}

/** `entry` gives the register of each value that is there when the code is entered. */
export function allocate<E>(
  items: readonly Item<E>[],
  registers: Registers,
  entry: ReadonlyMap<Virtual, number>,
): Allocation<E> {
  return new Allocator(items, registers).run(entry);
}
