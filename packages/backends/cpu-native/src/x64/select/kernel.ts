// Instruction selection for a kernel whose workgroup is one invocation.

import { inputsOf, walk } from "@samebit/kernel/ir";
import type { Block, Instruction, Kernel, Lanes, Value, Variable } from "@samebit/kernel/ir";
import type { Access } from "../../compiler/addresses.js";
import { GENERAL, VECTOR, type Item, type Virtual } from "../../compiler/code.js";
import { memory, R8, R9, RCX, RDI, RDX } from "../assembler/index.js";
import { r32, vec, type Encode } from "../output.js";
import { Control } from "./control.js";
import { selectAtomic, selectLoad, selectPrefetch, selectStore } from "./memory.js";
import { selectOperation } from "./operations.js";
import { Pointers, type Induction } from "./pointers.js";
import { Selection, type Selected } from "./values.js";
import type { VectorSet } from "./vector-set.js";

export interface SelectedKernel {
  readonly items: readonly Item<Encode>[];
  /** The registers that its arguments arrive in. */
  readonly entry: ReadonlyMap<Virtual, number>;
  readonly arraysEndBytes: number;
}

type Pure = Instruction<"constant" | "operation" | "builtin" | "scalar" | "lane" | "vector">;

const U32 = { scalar: "u32", lanes: 1 } as const;
const integer = (value: Virtual): Selected => ({ type: U32, parts: [value] });

/** The variables that are set in a block before any other use, and are not used past its end. */
function scopedVariables(body: Block): Set<number> {
  const homes = new Map<number, { open: boolean }>();
  const scoped = new Set<number>();
  function visit(block: Block): void {
    const home = { open: true };
    for (const one of block) {
      if (one.kind === "for") visit(one.body);
      else if (one.kind === "if") [one.then, one.otherwise].forEach(visit);
      if (one.kind !== "get" && one.kind !== "set") continue;
      const { id } = one.variable;
      if (!homes.has(id) && one.kind === "set") scoped.add(id);
      if (!homes.has(id)) homes.set(id, home);
      if (!homes.get(id)?.open) scoped.delete(id);
    }
    home.open = false;
  }
  visit(body);
  return scoped;
}

/** For each scalar that fills a vector, the most lanes that it fills. */
function spreadsIn(body: Block): Map<number, Lanes> {
  const spreads = new Map<number, Lanes>();
  walk(body, (instruction) => {
    if (instruction.kind !== "vector") return;
    const [{ id } = { id: -1 }, { lanes }] = [instruction.lanes[0], instruction.result.type];
    if (lanes > (spreads.get(id) ?? 1) && instruction.lanes.every((lane) => lane.id === id))
      spreads.set(id, lanes);
  });
  return spreads;
}

class KernelSelection {
  readonly entry = new Map<Virtual, number>();
  readonly pointers: Pointers;
  readonly #s: Selection;
  readonly #kernel: Kernel;
  readonly #control: Control;
  readonly #spreads: ReadonlyMap<number, Lanes>;
  readonly #scoped: ReadonlySet<number>;
  readonly #parameters: Virtual;
  readonly #values = new Map<number, Selected>();
  readonly #workgroupId = new Map<string, Selected>();

  constructor(s: Selection, kernel: Kernel) {
    this.#s = s;
    this.#kernel = kernel;
    this.#control = new Control(s);
    this.#spreads = spreadsIn(kernel.body);
    this.#scoped = scopedVariables(kernel.body);
    this.#parameters = this.#argument(RDI);
    this.pointers = new Pointers(s, kernel, this.#parameters);
  }

  /** The loop over a row of workgroups, so that what they share is computed once. */
  row(): void {
    const word = (register: number): Virtual =>
      this.#s.general("word", [this.#argument(register)], 1, (out, to, from) =>
        out.emit("mov", r32(to), r32(from)),
      );
    this.#workgroupId.set("workgroupId.y", integer(word(R8))).set("workgroupId.z", integer(word(R9)));
    this.#control.loop({
      start: word(RDX),
      end: word(RCX),
      step: 1,
      variables: [],
      inductions: () => [],
      body: (x) => {
        this.#workgroupId.set("workgroupId.x", integer(x));
        this.#block(this.#kernel.body);
      },
    });
  }

  #argument(register: number): Virtual {
    const argument = this.#s.virtual(GENERAL, 64);
    this.entry.set(argument, register);
    return argument;
  }

  readonly #value = ({ id }: Value): Selected => {
    const value = this.#values.get(id);
    if (!value) throw new RangeError("The kernel uses a value that it has not defined");
    return value;
  };

  /** The variables that these blocks set, and that outlive them. */
  #carriedThrough(...blocks: Block[]): Variable[] {
    const variables = new Map<number, Variable>();
    for (const block of blocks)
      walk(block, (one) => one.kind === "set" && variables.set(one.variable.id, one.variable));
    return [...variables.values()].filter(({ id }) => this.#control.has(id) || !this.#scoped.has(id));
  }

  /** Gives whether its end can be reached. */
  #block(block: Block): boolean {
    for (const instruction of block) {
      const value = this.#instruction(instruction);
      if (value && "result" in instruction) this.#values.set(instruction.result.id, value);
    }
    return block.at(-1)?.kind !== "break";
  }

  #instruction(instruction: Instruction): Selected | undefined {
    const control = this.#control;
    const value = this.#value;
    switch (instruction.kind) {
      case "get":
        return control.get(instruction.variable);
      case "set":
        control.set(instruction.variable, value(instruction.value));
        return undefined;
      case "load":
      case "store":
      case "atomic":
      case "prefetch":
        return this.#access(instruction);
      case "if": {
        const { then, otherwise } = instruction;
        const condition = this.#s.conditionOf(value(instruction.condition));
        const second = otherwise.length > 0 ? () => this.#block(otherwise) : undefined;
        if (then[0]?.kind === "break" && !second) control.break(condition);
        else control.if(condition, this.#carriedThrough(then, otherwise), () => this.#block(then), second);
        return undefined;
      }
      case "for":
        control.loop({
          start: this.#s.integerOf(value(instruction.start)),
          end: this.#s.integerOf(value(instruction.end)),
          step: this.#s.integerOf(value(instruction.step)),
          variables: this.#carriedThrough(instruction.body),
          inductions: () => this.#inductions(instruction),
          body: (index) => {
            this.#values.set(instruction.index.id, integer(index));
            this.#block(instruction.body);
          },
        });
        return undefined;
      case "break":
        control.break();
        return undefined;
      case "barrier":
      case "fragmentClear":
      case "fragmentLoad":
      case "fragmentStore":
      case "fragmentMultiplyAdd":
        throw new TypeError(`The native compiler does not offer ${instruction.kind}`);
      default:
        return this.#pure(instruction, value);
    }
  }

  #pure(instruction: Pure, value: (value: Value) => Selected): Selected {
    const s = this.#s;
    const { type } = instruction.result;
    switch (instruction.kind) {
      case "constant":
        return { type, constant: instruction.value };
      case "operation":
        return selectOperation(s, instruction.operation, instruction.operands.map(value), type);
      case "builtin":
        return this.#workgroupId.get(instruction.builtin) ?? { type, constant: 0 };
      case "lane":
        return s.lane(value(instruction.vector), instruction.lane);
      case "vector":
        return s.fromLanes(type, instruction.lanes.map(value));
      case "scalar": {
        const [isFloat, offsetBytes] = [
          type.scalar === "f32",
          this.#kernel.buffers.length * 8 + instruction.word * 4,
        ];
        const encode: Encode = (out, to, base) =>
          out.emit(
            isFloat ? "vmovss" : "mov",
            isFloat ? vec(to, 128) : r32(to),
            memory(base as number, offsetBytes),
          );
        const operation = { inputs: [this.#parameters], inMemory: 0, encode };
        return {
          type,
          parts: [s.pure(`scalar ${offsetBytes}`, isFloat ? VECTOR : GENERAL, 128, operation, true)],
        };
      }
    }
  }

  #access(access: Access): Selected | undefined {
    const s = this.#s;
    const value = this.#value;
    const address = this.pointers.locate(access, () => s.integerOf(value(access.index)));
    if (access.kind === "atomic") return selectAtomic(s, access, address, value(access.value));
    if (access.kind === "prefetch") {
      selectPrefetch(s, address);
      return undefined;
    }
    const count = access.count && value(access.count);
    if (access.kind === "load")
      return selectLoad(s, access, address, count, this.#spreads.get(access.result.id));
    selectStore(s, access, address, value(access.value), count);
    return undefined;
  }

  /** Works out the index of each stream's accesses on the loop's first trips, by selecting its code ahead of the loop. */
  #inductions(loop: Instruction<"for">): Induction[] {
    const s = this.#s;
    const streams = this.pointers.addresses.streamsOf(loop);
    const needed = new Set(streams.flatMap(({ heads }) => heads.map(({ index }) => index.id)));
    const slice: Pure[] = [];
    for (const instruction of streams.length > 0 ? loop.body.toReversed() : []) {
      if (!("result" in instruction) || !needed.has(instruction.result.id)) continue;
      slice.push(instruction as Pure);
      for (const { id } of inputsOf(instruction)) needed.add(id);
    }
    const evaluate = (index: Selected): ((value: Value) => Selected) => {
      const ahead = new Map([[loop.index.id, index]]);
      const value = (one: Value): Selected => ahead.get(one.id) ?? this.#value(one);
      for (const instruction of slice.toReversed())
        ahead.set(instruction.result.id, this.#pure(instruction, value));
      return value;
    };
    const [start, step] = [this.#value(loop.start), this.#value(loop.step)];
    const first = evaluate(start);
    const isMeasured = streams.some(({ stride }) => stride === undefined);
    const second = isMeasured ? evaluate(selectOperation(s, "add", [start, step], U32)) : first;
    return streams.map((stream) =>
      this.pointers.inductionFor(stream, ({ index }, trip) =>
        s.integerOf((trip === 0 ? first : second)(index)),
      ),
    );
  }
}

export function selectKernel(kernel: Kernel, set: VectorSet): SelectedKernel {
  const s = new Selection(set);
  const selection = new KernelSelection(s, kernel);
  selection.row();
  return { items: s.items, entry: selection.entry, arraysEndBytes: selection.pointers.arraysEndBytes };
}
