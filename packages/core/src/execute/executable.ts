// A schedule together with the plans and pipelines of its items: all that a run needs but memory and numbers.

import type { Graph } from "../graph/graph.js";
import type { ScheduleItem } from "../schedule/item.js";
import type { Schedule } from "../schedule/schedule.js";
import { blame } from "./failures.js";
import type { Plans, Prepared } from "./plans.js";

/** An item whose planner threw holds that error. */
export type PreparedItems = ReadonlyMap<ScheduleItem, Prepared | Error>;

export class Executable {
  readonly schedule: Schedule;
  readonly #plans: Plans;
  /** Replaced and never changed, because a run that waits for a compile still holds the earlier one. */
  #items: PreparedItems | undefined;

  constructor(schedule: Schedule, plans: Plans) {
    this.schedule = schedule;
    this.#plans = plans;
  }

  /** Starts every compile that is needed, side by side, and gives those that have not finished. */
  prepare(): { items: PreparedItems; compiling: Promise<void>[] } {
    if (!this.#items || !this.#isCurrent(this.#items))
      this.#items = new Map(this.schedule.stages.flat().map((item) => [item, this.#prepareItem(item)]));
    const compiling: Promise<void>[] = [];
    for (const prepared of this.#items.values())
      if (!(prepared instanceof Error) && prepared.compiling) compiling.push(prepared.compiling);
    return { items: this.#items, compiling };
  }

  /** Waits for the compiles, and rejects with the first failure. */
  async compile(graph: Graph): Promise<void> {
    const { items, compiling } = this.prepare();
    await Promise.all(compiling);
    for (const [item, prepared] of items) {
      if (prepared instanceof Error) throw blame([{ graph, item }], prepared);
      for (const {
        compiled: { state },
      } of prepared.steps)
        if (state && "failure" in state) throw blame([{ graph, item }], state.failure);
    }
  }

  #isCurrent(items: PreparedItems): boolean {
    for (const prepared of items.values())
      if (prepared instanceof Error || !this.#plans.isCurrent(prepared)) return false;
    return true;
  }

  #prepareItem(item: ScheduleItem): Prepared | Error {
    try {
      return this.#plans.prepare(item);
    } catch (error) {
      return error as Error;
    }
  }
}
