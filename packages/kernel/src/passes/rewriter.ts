// A pass replays a kernel into a new one, and replaces the instructions that it cares about.

import { KernelBuilder } from "../builder/builder.js";
import { Emitter } from "../builder/emitter.js";
import { Expr } from "../builder/expression.js";
import type * as IR from "../ir/kernel.js";
import type { ScalarType } from "../ir/types.js";
import { survey } from "../ir/walk.js";

/**
 * Sees each old instruction. It gives `undefined` to have it copied; or emits a replacement, and gives
 * the new result, or `true` where there is none.
 */
export type Visitor = (instruction: IR.Instruction, rewriter: Rewriter) => Expr | true | undefined;

export class Rewriter {
  readonly k: KernelBuilder;
  readonly #visit: Visitor;
  readonly #values = new Map<number, IR.Value>();
  readonly #arrays = new Map<number, IR.KernelArray>();
  readonly #variables = new Map<number, IR.Variable>();
  readonly #fragments = new Map<number, IR.Fragment>();

  constructor(k: KernelBuilder, visit: Visitor) {
    this.k = k;
    this.#visit = visit;
  }

  /** The new value that stands for an old one. */
  expr<T extends ScalarType = ScalarType>(old: IR.Value): Expr<T> {
    return new Expr(this.k.emitter, this.#value(old));
  }

  define(old: IR.Value, replacement: Expr): void {
    this.#values.set(old.id, replacement.value);
  }

  array(old: IR.KernelArray): IR.KernelArray {
    return this.#arrays.get(old.id) ?? this.k.emitter.fail(`the array ${old.name} has no counterpart`);
  }

  defineArray(old: IR.KernelArray, replacement: IR.KernelArray): void {
    this.#arrays.set(old.id, replacement);
  }

  variable(old: IR.Variable): IR.Variable {
    return this.#find(this.#variables, old);
  }

  /** Replays a block here. Replaying it again, as unrolling does, gives its values afresh. */
  block(block: IR.Block): void {
    const { emitter } = this.k;
    const { site, keepSubnormals } = emitter;
    for (const instruction of block) {
      emitter.site = () => ("site" in instruction ? instruction.site : undefined);
      emitter.keepSubnormals = instruction.kind === "operation" ? instruction.keepSubnormals : undefined;
      const result = this.#visit(instruction, this) ?? this.copy(instruction);
      if (result !== true && "result" in instruction) this.define(instruction.result, result);
    }
    Object.assign(emitter, { site, keepSubnormals });
  }

  /** Emits the instruction as it is, over the new values. Its nested blocks are visited. */
  copy(instruction: IR.Instruction): Expr | true {
    const result = this.#emit(instruction);
    return result ? new Expr(this.k.emitter, result) : true;
  }

  /** Declares the old kernel's variables and fragments here, where they stay in scope throughout. */
  declareLocals(variables: Iterable<IR.Variable>, fragments: Iterable<IR.Fragment>): void {
    const { emitter } = this.k;
    for (const { id, type } of variables) this.#variables.set(id, emitter.variable(type));
    for (const { id, use, shape } of fragments) this.#fragments.set(id, emitter.fragment(use, shape));
  }

  #find<T>(map: ReadonlyMap<number, T>, { id }: { id: number }): T {
    return map.get(id) ?? this.k.emitter.fail(`%${id} is used before it is defined`);
  }

  #value(old: IR.Value): IR.Value {
    return this.#find(this.#values, old);
  }

  #emit(old: IR.Instruction): IR.Value | undefined {
    const { emitter } = this.k;
    const value = (of: IR.Value): IR.Value => this.#value(of);
    switch (old.kind) {
      case "constant":
        return emitter.constant(old.value, old.result.type);
      case "operation":
        return emitter.operation(old.operation, old.operands.map(value), old.result.type.scalar);
      case "builtin":
        return emitter.builtin(old.builtin);
      case "scalar":
        return emitter.scalar(old.word);
      case "get":
        return emitter.get(this.#find(this.#variables, old.variable));
      case "lane":
        return emitter.lane(value(old.vector), old.lane);
      case "vector":
        return emitter.vector(old.lanes.map(value));
      case "load":
        return emitter.load(
          this.array(old.array),
          value(old.index),
          old.result.type.lanes,
          old.aligned,
          old.count && value(old.count),
        );
      case "atomic":
        return emitter.atomic(old.operation, this.array(old.array), value(old.index), value(old.value));
      default:
        this.#emitEffect(old);
        return undefined;
    }
  }

  #emitEffect(old: Exclude<IR.Instruction, { result: IR.Value }>): void {
    const { emitter } = this.k;
    const value = (of: IR.Value): IR.Value => this.#value(of);
    const fragment = (of: IR.Fragment): IR.Fragment => this.#find(this.#fragments, of);
    switch (old.kind) {
      case "set": {
        emitter.set(this.#find(this.#variables, old.variable), value(old.value));
        return;
      }
      case "store": {
        emitter.store(
          this.array(old.array),
          value(old.index),
          value(old.value),
          old.aligned,
          old.count && value(old.count),
        );
        return;
      }
      case "prefetch": {
        emitter.prefetch(this.array(old.array), value(old.index));
        return;
      }
      case "if": {
        emitter.if(
          value(old.condition),
          () => this.block(old.then),
          () => this.block(old.otherwise),
        );
        return;
      }
      case "for": {
        emitter.for(value(old.start), value(old.end), value(old.step), (index) => {
          this.#values.set(old.index.id, index);
          this.block(old.body);
        });
        return;
      }
      case "break": {
        emitter.break();
        return;
      }
      case "barrier": {
        emitter.barrier(old.buffers);
        return;
      }
      case "fragmentClear": {
        emitter.fragmentClear(fragment(old.fragment));
        return;
      }
      case "fragmentLoad":
      case "fragmentStore": {
        const [array, index, stride] = [this.array(old.array), value(old.index), value(old.stride)];
        emitter.fragmentAccess({ ...old, fragment: fragment(old.fragment), array, index, stride });
        return;
      }
      case "fragmentMultiplyAdd": {
        emitter.fragmentMultiplyAdd(fragment(old.accumulator), fragment(old.a), fragment(old.b));
        return;
      }
    }
  }
}

export interface RewriteOptions {
  /** Changes an array's declaration, for a pass that changes how it is stored. */
  readonly redeclare?: <A extends IR.KernelArray>(array: A) => A;
  /** How many of the scalar words to keep; all by default. */
  readonly keptScalars?: number;
  /** Emits the new body, for a pass that does not replay the old one in order. */
  readonly emitBody?: (rewriter: Rewriter) => void;
}

/**
 * The new kernel starts with the old one's buffers, arrays and scalars, in order. `start` runs at the
 * top of its body, where it may add more, and gives the visitor.
 */
export function rewrite(
  kernel: IR.Kernel,
  start: (k: KernelBuilder) => Visitor,
  { redeclare = (array) => array, keptScalars, emitBody }: RewriteOptions = {},
): IR.Kernel {
  const { name, workgroupSize, subgroupSize } = kernel;
  const emitter = new Emitter({ name, workgroupSize, subgroupSize });
  const arrays = [...kernel.buffers, ...kernel.workgroupArrays].map((old) => {
    const array = redeclare(old);
    return array.space === "buffer"
      ? ([old, emitter.buffer(array.name, array.element, array.writable)] as const)
      : ([old, emitter.workgroupArray(array.name, array.element, array.length)] as const);
  });
  for (const word of kernel.scalars.slice(0, keptScalars)) emitter.scalarWord(word);

  const k = new KernelBuilder(emitter);
  const rewriter = new Rewriter(k, start(k));
  for (const [old, array] of arrays) rewriter.defineArray(old, array);
  const { variables, fragments } = survey(kernel);
  rewriter.declareLocals(variables, fragments);
  if (emitBody) emitBody(rewriter);
  else rewriter.block(kernel.body);
  return emitter.finish();
}
