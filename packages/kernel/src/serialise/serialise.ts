// Makes any kernel one whose workgroup is a single invocation, for a backend that gives a whole workgroup to one
// thread. Each segment between barriers becomes a loop over the invocations.

import type { KernelBuilder } from "../builder/builder.js";
import { Expr } from "../builder/expression.js";
import type { Block, Instruction, Kernel, Value, Variable, WorkgroupArray } from "../ir/kernel.js";
import type { ElementType, Lanes } from "../ir/types.js";
import { someInstruction, survey } from "../ir/walk.js";
import { rewrite, type Rewriter } from "../passes/rewriter.js";
import { schedule, type Segment } from "./segments.js";

export interface SerialiseOptions {
  /** How many invocations along x may run as one vector. */
  readonly lanes: Lanes;
  /** The element types whose loads and stores may have a `count`. */
  readonly maskedAccess?: readonly ElementType[] | undefined;
}

const isLocalId = (instruction: Instruction): instruction is Instruction<"builtin"> =>
  instruction.kind === "builtin" && instruction.builtin.startsWith("localId");

/**
 * The result has no barrier and no `localId`, and the same buffers, scalars and grid. It may have more workgroup
 * arrays. It adds only required operations, so it can follow lowering. The kernel must not use subgroups.
 */
// eslint-disable-next-line @typescript-eslint/no-unused-vars
export function serialiseWorkgroups(kernel: Kernel, _options: SerialiseOptions): Kernel {
  const [sizeX, sizeY, sizeZ] = kernel.workgroupSize;
  const invocations = sizeX * sizeY * sizeZ;
  if (kernel.subgroupSize !== undefined) throw new TypeError("A kernel with subgroups cannot be serialised");
  if (invocations === 1 && !someInstruction(kernel.body, (one) => one.kind === "barrier" || isLocalId(one)))
    return kernel;

  const { stages, carried, common } = schedule(kernel);
  const { variables } = survey(kernel);
  const localId = new Map<string, Expr<"u32">>();
  const homes = new Map<Value | Variable, WorkgroupArray>();

  function emitSegment({ instructions, needs, maySet, sets }: Segment, rewriter: Rewriter): void {
    const { k } = rewriter;
    const { emitter } = k;
    const read = (item: Value | Variable): Expr =>
      variables.has(item) ? new Expr(emitter, emitter.get(rewriter.variable(item))) : rewriter.expr(item);
    const write = (item: Value | Variable, value: Expr): void => {
      if (variables.has(item)) emitter.set(rewriter.variable(item), value.value);
      else rewriter.define(item, value);
    };
    const homeOf = (item: Value | Variable): WorkgroupArray => {
      const { scalar, lanes } = item.type;
      const element = scalar === "bool" ? "u32" : scalar;
      const home = homes.get(item) ?? emitter.workgroupArray("carried", element, invocations * lanes);
      homes.set(item, home);
      return home;
    };

    // What is set on some paths only is stored on all, so it is loaded first.
    const loaded = [...carried].filter((item) => needs.has(item) || (maySet.has(item) && !sets.has(item)));
    const stored = [...carried].filter((item) => maySet.has(item));
    const changed = [...common].filter((item) => maySet.has(item));
    const restored = changed.filter((item) => needs.has(item)).map((item) => [item, read(item)] as const);
    const kept = changed
      .filter((item) => !variables.has(item))
      .map((item) => [item, k.variable(new Expr(emitter, emitter.constant(0, item.type)))] as const);

    repeat(k, sizeZ, (z) =>
      repeat(k, sizeY, (y) =>
        repeat(k, sizeX, (x) => {
          localId.set("localId.x", x).set("localId.y", y).set("localId.z", z);
          const invocation = z.mul(sizeY).add(y).mul(sizeX).add(x);
          for (const [variable, value] of restored) write(variable, value);
          for (const item of loaded) {
            const { scalar, lanes } = item.type;
            const value = new Expr(emitter, emitter.load(homeOf(item), invocation.mul(lanes).value, lanes));
            write(item, scalar === "bool" ? value.ne(0) : value);
          }
          rewriter.block(instructions);
          for (const item of stored) {
            const { scalar, lanes } = item.type;
            const word = (bit: number): Value => emitter.constant(bit, { scalar: "u32", lanes });
            const { value } = read(item);
            const bits = scalar === "bool" ? emitter.operation("select", [value, word(1), word(0)]) : value;
            emitter.store(homeOf(item), invocation.mul(lanes).value, bits);
          }
          for (const [value, variable] of kept) variable.set(read(value));
        }),
      ),
    );
    for (const [value, variable] of kept) write(value, variable.get());
  }

  function emitStages(block: Block, rewriter: Rewriter): void {
    const { k } = rewriter;
    for (const stage of stages.get(block) ?? []) {
      if (stage.kind === "segment") emitSegment(stage, rewriter);
      else if (stage.kind === "if") {
        k.if(
          rewriter.expr<"bool">(stage.condition),
          () => emitStages(stage.then, rewriter),
          () => emitStages(stage.otherwise, rewriter),
        );
      } else if (stage.kind === "for") {
        const bound = (value: Value): Value => rewriter.expr(value).value;
        k.emitter.for(bound(stage.start), bound(stage.end), bound(stage.step), (index) => {
          rewriter.define(stage.index, new Expr(k.emitter, index));
          emitStages(stage.body, rewriter);
        });
      } else rewriter.block([stage]);
    }
  }

  return rewrite(
    { ...kernel, workgroupSize: [1, 1, 1] },
    () => (instruction) => (isLocalId(instruction) ? localId.get(instruction.builtin) : undefined),
    { emitBody: (rewriter) => emitStages(kernel.body, rewriter) },
  );
}

function repeat(k: KernelBuilder, count: number, body: (index: Expr<"u32">) => void): void {
  if (count === 1) body(k.u32(0));
  else k.for(count, body);
}
