// Where both arms of a branch end by storing to one place, the branch chooses the value, and one store follows it. A store
// under a mask is made lane by lane, and this one needs no mask.

import type { Block, Instruction, Kernel, Value } from "../ir/kernel.js";
import { breaksOut, definitionsIn, walk } from "../ir/walk.js";

/** How far two indices are compared. */
const MAX_DEPTH = 8;

/** A store that ends a block, and the guard around it, if it has one. */
interface Ending {
  readonly store: Instruction<"store">;
  readonly guard?: Instruction<"if">;
}

function endingOf(block: Block): Ending | undefined {
  const last = block.at(-1);
  if (last?.kind === "store") return last.count ? undefined : { store: last };
  if (last?.kind !== "if" || last.otherwise.length > 0) return undefined;
  const store = last.then.at(-1);
  if (store?.kind !== "store" || store.count) return undefined;
  // A guard adds the buffer's offset, and does nothing else.
  const isIndex = (one: Instruction): boolean =>
    one.kind === "operation" && one.operation === "add" && one.result === store.index;
  return last.then.slice(0, -1).every(isIndex) && store.value !== store.index
    ? { store, guard: last }
    : undefined;
}

export function mergeStores(kernel: Kernel): Kernel {
  const definitions = definitionsIn(kernel.body);
  let lastId = Math.max(0, ...[...kernel.buffers, ...kernel.workgroupArrays].map(({ id }) => id));
  walk(kernel.body, (instruction) => {
    if ("result" in instruction) lastId = Math.max(lastId, instruction.result.id);
    if ("variable" in instruction) lastId = Math.max(lastId, instruction.variable.id);
    if (instruction.kind === "for") lastId = Math.max(lastId, instruction.index.id);
  });

  /** Whether two arms compute the same from values outside them. `steps` gains the first arm's operations. */
  function isSame(a: Value, b: Value, steps: Set<Instruction>, depth = 0): boolean {
    if (a === b) return true;
    const [left, right] = [definitions.get(a), definitions.get(b)];
    if (left?.kind !== "operation" || right?.kind !== "operation" || depth > MAX_DEPTH) return false;
    steps.add(left);
    return (
      left.operation === right.operation &&
      a.type.scalar === b.type.scalar &&
      left.operands.every((operand, at) => isSame(operand, right.operands[at] ?? operand, steps, depth + 1))
    );
  }

  function merge(branch: Instruction<"if">): Block {
    const [first, second] = [endingOf(branch.then), endingOf(branch.otherwise)];
    if (!first || !second || first.store.array !== second.store.array) return [branch];
    const { type } = first.store.value;
    const steps = new Set<Instruction>();
    const isSameGuard =
      first.guard && second.guard
        ? isSame(first.guard.condition, second.guard.condition, steps)
        : first.guard === second.guard;
    if (!isSameGuard || !isSame(first.store.index, second.store.index, steps)) return [branch];
    // The steps go ahead of the branch, which must then not be what keeps them from running.
    if (type.lanes > 1 || second.store.value.type.lanes > 1 || breaksOut([branch])) return [branch];

    const fresh = (): Value => ({ id: ++lastId, type });
    const [variable, zero, chosen] = [fresh(), fresh(), fresh()];
    const armOf = (block: Block, { store: { value } }: Ending): Block => [
      ...block.slice(0, -1).filter((one) => !steps.has(one)),
      { kind: "set", variable, value },
    ];
    const store = { ...first.store, value: chosen };
    return [
      ...branch.then.filter((one) => steps.has(one)),
      { kind: "constant", result: zero, value: 0 },
      { kind: "set", variable, value: zero },
      { ...branch, then: armOf(branch.then, first), otherwise: armOf(branch.otherwise, second) },
      { kind: "get", result: chosen, variable },
      first.guard ? { ...first.guard, then: first.guard.then.with(-1, store) } : store,
    ];
  }

  function visit(block: Block): Block {
    return block.flatMap((instruction) => {
      if (instruction.kind === "for") return { ...instruction, body: visit(instruction.body) };
      if (instruction.kind !== "if") return instruction;
      return merge({
        ...instruction,
        then: visit(instruction.then),
        otherwise: visit(instruction.otherwise),
      });
    });
  }

  return { ...kernel, body: visit(kernel.body) };
}
