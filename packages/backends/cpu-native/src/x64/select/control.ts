// Branches and loops. A variable is only a name for its latest value, and becomes a phi where paths meet.

import type { Variable } from "@samebit/kernel/ir";
import { GENERAL, type Join, type Virtual } from "../../compiler/code.js";
import { STOP_WORD } from "../output.js";
import { compareIntegers, jumpIf, opposite, type Condition } from "./conditions.js";
import type { Integer } from "./machine.js";
import type { Induction } from "./pointers.js";
import { at, type Selected, type Selection } from "./values.js";

/** A join whose last phis are these variables'. */
interface Meeting {
  readonly join: Join;
  readonly variables: ReadonlyMap<Variable, readonly Virtual[]>;
}

export interface Loop {
  readonly start: Integer;
  readonly end: Integer;
  readonly step: Integer;
  /** The variables that the body may set. */
  readonly variables: Iterable<Variable>;
  /** Runs on entry, and only if the loop makes a trip. */
  inductions(): readonly Induction[];
  body(index: Virtual): void;
}

/** A loop with no more trips than this, and no loop in it, need not look at the stop word. */
const SHORT_TRIPS = 1024;

export class Control {
  readonly #s: Selection;
  readonly #values = new Map<number, Selected>();
  readonly #exits: Meeting[] = [];
  #loopCount = 0;

  constructor(s: Selection) {
    this.#s = s;
  }

  has(id: number): boolean {
    return this.#values.has(id);
  }

  get({ id, type }: Variable): Selected {
    return this.#values.get(id) ?? { type, constant: 0 };
  }

  set({ id }: Variable, value: Selected): void {
    this.#values.set(id, value);
  }

  break(condition?: Condition): void {
    this.#branch(at(this.#exits, this.#exits.length - 1), [], condition);
  }

  /** Each arm gives whether its end can be reached. */
  if(
    condition: Condition,
    variables: Iterable<Variable>,
    then: () => boolean,
    otherwise?: () => boolean,
  ): void {
    const s = this.#s;
    const end = this.#meeting(variables, "first");
    const second = this.#meeting([], "first");
    const before = [...end.variables.keys()].map((variable) => [variable, this.get(variable)] as const);
    const arm = (emit: () => boolean): void => s.within("arm", () => emit() && this.#branch(end, []));
    this.#branch(otherwise ? second : end, [], opposite(condition));
    arm(then);
    if (otherwise) {
      for (const [variable, value] of before) this.set(variable, value);
      this.#arrive(second);
      arm(otherwise);
    }
    this.#arrive(end);
  }

  loop(loop: Loop): void {
    const s = this.#s;
    const { start, end, step, variables } = loop;
    const span = typeof start === "number" && typeof end === "number" ? end - start : undefined;
    const exit = this.#meeting(variables, "last");
    const loopCount = ++this.#loopCount;
    if (span === undefined || span <= 0) this.#branch(exit, [], compareIntegers(s, "ae", start, end));
    s.within("entry", () => {
      const inductions = loop.inductions();
      const firsts = [s.integer(start), ...inductions.map(({ first }) => first)];
      const initial = this.#valuesOf(exit.variables.keys());
      s.within("loop", () => {
        const index = s.virtual(GENERAL, 64);
        const pointers = inductions.map(() => s.virtual(GENERAL, 64));
        const header = this.#meeting(variables, "loop", [index, ...pointers]);
        s.branch(header.join, [...firsts, ...initial]);
        this.#arrive(header);
        inductions.forEach((induction, place) => induction.bind(at(pointers, place)));
        this.#exits.push(exit);
        loop.body(index);
        this.#exits.pop();
        const isShort = span !== undefined && span <= SHORT_TRIPS && loopCount === this.#loopCount;
        if (!isShort) this.#checkStopWord();
        const next = s.arithmetic("add", index, step);
        const moved = inductions.map(({ stride }, place) =>
          s.arithmetic("add", at(pointers, place), stride, 64),
        );
        this.#branch(header, [next, ...moved], compareIntegers(s, "b", next, end));
        this.#branch(exit, []);
      });
    });
    this.#arrive(exit);
  }

  #checkStopWord(): void {
    this.#s.effect({
      inputs: [],
      inMemory: 0,
      encode(out) {
        out.emit("cmp", STOP_WORD, 0);
        out.emit("jne", out.exit);
      },
    });
  }

  #meeting(
    variables: Iterable<Variable>,
    follows: Join["follows"],
    others: readonly Virtual[] = [],
  ): Meeting {
    const phis = new Map([...variables].map((variable) => [variable, this.#s.phisFor(variable.type)]));
    return {
      join: { kind: "join", phis: [...others, ...[...phis.values()].flat()], follows },
      variables: phis,
    };
  }

  #valuesOf(variables: Iterable<Variable>): (Virtual | undefined)[] {
    return [...variables].flatMap(({ id, type }): readonly (Virtual | undefined)[] => {
      const value = this.#values.get(id);
      return value
        ? this.#s.partsOf(value)
        : Array.from({ length: this.#s.layoutOf(type).count }, () => undefined);
    });
  }

  #branch({ join, variables }: Meeting, others: readonly Virtual[], condition?: Condition): void {
    this.#s.branch(join, [...others, ...this.#valuesOf(variables.keys())], condition && jumpIf(condition));
  }

  #arrive({ join, variables }: Meeting): void {
    this.#s.join(join);
    for (const [{ id, type }, parts] of variables) this.#values.set(id, { type, parts });
  }
}
