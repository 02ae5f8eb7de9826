// Turns each segment between barriers into loops over the invocations. What an invocation carries from one segment to
// another is kept in workgroup arrays.

import type { KernelBuilder } from "../builder/builder.js";
import { Expr } from "../builder/expression.js";
import type { Block, Instruction, Kernel, Value, Variable, WorkgroupArray } from "../ir/kernel.js";
import { definitionsIn, survey } from "../ir/walk.js";
import { rewrite, type Rewriter } from "../passes/rewriter.js";
import { schedule, type Segment } from "./segments.js";

export interface Serial {
  readonly kernel: Kernel;
  /** The indices of its loops along x. Their trips are invocations, so they may run in any order, or together. */
  readonly parallel: ReadonlySet<Value>;
}

export const isLocalId = (instruction: Instruction): instruction is Instruction<"builtin"> =>
  instruction.kind === "builtin" && instruction.builtin.startsWith("localId");

export function loopOverInvocations(kernel: Kernel): Serial {
  const [sizeX, sizeY, sizeZ] = kernel.workgroupSize;
  const invocations = sizeX * sizeY * sizeZ;
  const parallel = new Set<Value>();
  const { stages, carried, common } = schedule(kernel);
  const { variables } = survey(kernel);
  const localId = new Map<string, Expr<"u32">>();
  const homes = new Map<Value | Variable, WorkgroupArray>();

  function emitSegment(segment: Segment, rewriter: Rewriter): void {
    const { needs, maySet, sets } = segment;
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

    const mustAllRun = changed.length > 0 || stored.some((item) => sets.has(item));
    const { end, instructions } = (mustAllRun
      ? undefined
      : leadingInvocations(segment, carried, sizeX, rewriter)) ?? {
      end: k.u32(sizeX),
      instructions: segment.instructions,
    };

    repeat(k, k.u32(sizeZ), (z) =>
      repeat(k, k.u32(sizeY), (y) =>
        repeat(k, end, (x) => {
          parallel.add(x.value);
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

  const serial = rewrite(
    { ...kernel, workgroupSize: [1, 1, 1] },
    () => (instruction) => (isLocalId(instruction) ? localId.get(instruction.builtin) : undefined),
    { emitBody: (rewriter) => emitStages(kernel.body, rewriter) },
  );
  return { kernel: serial, parallel };
}

function repeat(k: KernelBuilder, count: Expr<"u32">, body: (index: Expr<"u32">) => void): void {
  if (k.emitter.constantOf(count.value) === 1) body(k.u32(0));
  else k.for(count, body);
}

/**
 * Where all that a segment does is under `localId.x < bound` or `localId.x == 0`, as in a tree reduction, the later
 * invocations need not run. Gives how many do, and the instructions without the tests that they all pass.
 */
function leadingInvocations(
  { instructions, needs }: Segment,
  carried: ReadonlySet<Value>,
  sizeX: number,
  rewriter: Rewriter,
): { end: Expr<"u32">; instructions: Block } | undefined {
  const { k } = rewriter;
  const definitions = definitionsIn(instructions);
  const bounds = new Map<Instruction, Expr<"u32">>();
  for (const instruction of instructions) {
    if ("result" in instruction && instruction.kind !== "atomic") continue;
    if (instruction.kind !== "if" || instruction.otherwise.length > 0) return undefined;
    const test = definitions.get(instruction.condition);
    const [left, right] = test?.kind === "operation" ? test.operands : [];
    const id = left && definitions.get(left);
    if (test?.kind !== "operation" || id?.kind !== "builtin" || id.builtin !== "localId.x") return undefined;
    if (!right || !needs.has(right) || carried.has(right)) return undefined;
    const bound = rewriter.expr<"u32">(right);
    if (test.operation === "lt") bounds.set(instruction, bound);
    else if (test.operation === "eq" && k.emitter.constantOf(bound.value) === 0)
      bounds.set(instruction, k.u32(1));
    else return undefined;
  }
  if (bounds.size === 0) return undefined;
  const greatest = [...bounds.values()].reduce((a, b) => a.max(b));
  return {
    end: greatest.min(sizeX),
    instructions: instructions.flatMap((one) =>
      one.kind === "if" && bounds.get(one)?.value === greatest.value ? one.then : one,
    ),
  };
}
