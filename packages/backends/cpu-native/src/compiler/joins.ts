// Which values are in which registers at a join, and the moves that a branch needs to get there.

import type { Bank } from "./code.js";
import type { Interval, LoopDemand } from "./liveness.js";

/** The value in each register. A register's number is unique across the banks. */
export type Holdings = (Interval | undefined)[];
/** The registers that values may take, for each bank, in order of preference. */
export type Registers = Readonly<Record<Bank, readonly number[]>>;
/** A register, or a value's home in memory. */
export type Location = number | Interval;

/** A phi that is read, with the value that one branch gives it. */
export interface Arrival {
  readonly phi: Interval;
  readonly value: Interval | undefined;
}

export interface Move {
  readonly value: Interval;
  readonly to: Location;
  from: Location;
}

/** Left for the operations of a loop whose phis could take every register. */
const WORKING_REGISTERS = 2;

function takeFree(holdings: Holdings, interval: Interval, registers: Registers): boolean {
  const free = registers[interval.value.bank].find((register) => !holdings[register]);
  if (free !== undefined) holdings[free] = interval;
  return free !== undefined;
}

/** Gives each phi its value's register where that has become free. Gives the phis that are left. */
function inherit(before: Holdings, after: Holdings, arrivals: readonly Arrival[]): Interval[] {
  return arrivals.flatMap(({ phi, value }) => {
    const register = value ? before.indexOf(value) : -1;
    if (register < 0 || after[register]) return [phi];
    after[register] = phi;
    return [];
  });
}

export function holdingsAtJoin(
  before: Holdings,
  arrivals: readonly Arrival[],
  position: number,
  registers: Registers,
): Holdings {
  const after = before.map((held) => (held && held.end > position ? held : undefined));
  for (const phi of inherit(before, after, arrivals)) takeFree(after, phi, registers);
  return after;
}

/** The loop's own values come first. Invariants get what is left, and then the values that only pass through. */
export function holdingsAtLoop(
  before: Holdings,
  arrivals: readonly Arrival[],
  position: number,
  registers: Registers,
  { invariants, peaks }: LoopDemand,
): Holdings {
  const after: Holdings = before.map(() => undefined);
  for (const bank of [0, 1, 2] as const) {
    const inBank = (interval: Interval | undefined): interval is Interval => interval?.value.bank === bank;
    const { length } = registers[bank];
    const read = invariants.filter(inBank);
    const passing = before.filter(inBank).filter((held) => held.end > position && !read.includes(held));
    const room = length - (peaks[bank] ?? 0);
    // An invariant that stays in memory is loaded at each use, into a register that must be free.
    const kept = [...read, ...passing].slice(0, read.length > room ? Math.max(0, room - 1) : room);
    const absent = kept.filter((interval) => !before.includes(interval));
    for (const interval of kept) if (!absent.includes(interval)) after[before.indexOf(interval)] = interval;
    const phis = arrivals.filter(({ phi }) => inBank(phi)).slice(0, length - WORKING_REGISTERS);
    for (const interval of [...inherit(before, after, phis), ...absent]) takeFree(after, interval, registers);
  }
  return after;
}

/** In an order that overwrites nothing before it is read. A cycle goes through `spare`, a home of the value's bank. */
export function movesBetween(
  before: Holdings,
  after: Holdings,
  arrivals: readonly Arrival[],
  spare: (value: Interval) => Interval,
): Move[] {
  const locate = (value: Interval, holdings: Holdings): Location => {
    const register = holdings.indexOf(value);
    if (register < 0) value.spilled = true;
    return register < 0 ? value : register;
  };
  let pending: Move[] = [];
  const add = (value: Interval, to: Location, source: Interval): void => {
    if (typeof to !== "number" || before[to] !== source)
      pending.push({ value, to, from: locate(source, before) });
  };
  after.forEach((held, register) => {
    if (held && held !== before[register] && !arrivals.some(({ phi }) => phi === held))
      add(held, register, held);
  });
  for (const { phi, value } of arrivals) {
    const to = locate(phi, after);
    if (value && to !== value) add(phi, to, value);
  }

  const moves: Move[] = [];
  for (let first = pending[0]; first; first = pending[0]) {
    const read = new Set(pending.map(({ from }) => from));
    const ready = pending.filter(({ to }) => !read.has(to));
    moves.push(...ready);
    pending = pending.filter(({ to }) => read.has(to));
    if (ready.length > 0) continue;
    const { value, from } = first;
    first.from = spare(value);
    moves.push({ value, to: first.from, from });
  }
  return moves;
}
