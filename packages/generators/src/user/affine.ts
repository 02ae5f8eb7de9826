// Index expressions as affine forms in globalId.x, globalId.y and one loop's index, whose coefficients
// depend on a launch's scalars. They wrap as u32 does, so a form whose value is in range is the kernel's own.

import type { Instruction, Size3, Value } from "@samebit/kernel/ir";

export type Affine = Readonly<Record<"constant" | "x" | "y" | "k", number>>;
export type Form = (words: readonly number[]) => Affine;

const ZERO: Affine = { constant: 0, x: 0, y: 0, k: 0 };

/** `varies` is whether it has any term but the constant, which decides if a product stays affine. */
interface Term {
  readonly form: Form;
  readonly varies: boolean;
}

function combine(a: Affine, b: Affine, factor: number, weight: number): Affine {
  const of = (term: keyof Affine): number => (Math.imul(a[term], factor) + Math.imul(b[term], weight)) >>> 0;
  return { constant: of("constant"), x: of("x"), y: of("y"), k: of("k") };
}

/** The axis whose `globalId` the value is. */
export function globalAxis(
  value: Value,
  definitions: ReadonlyMap<Value, Instruction>,
  workgroupSize: Size3,
): "x" | "y" | undefined {
  function spell(part: Value, depth: number): string {
    const definition = definitions.get(part);
    if (definition?.kind === "builtin") return definition.builtin;
    if (definition?.kind === "constant") return String(definition.value);
    if (definition?.kind !== "operation" || depth === 0) return "?";
    return `${definition.operation}(${definition.operands
      .map((operand) => spell(operand, depth - 1))
      .sort()
      .join()})`;
  }
  const spelt = spell(value, 2);
  return (["x", "y"] as const).find((axis, at) => {
    const size = workgroupSize[at] ?? 1;
    return (
      spelt === (size === 1 ? `workgroupId.${axis}` : `add(localId.${axis},mul(${size},workgroupId.${axis}))`)
    );
  });
}

export class AffineForms {
  readonly #definitions: ReadonlyMap<Value, Instruction>;
  readonly #loopIndex: Value;
  readonly #workgroupSize: Size3;

  constructor(definitions: ReadonlyMap<Value, Instruction>, loopIndex: Value, workgroupSize: Size3) {
    this.#definitions = definitions;
    this.#loopIndex = loopIndex;
    this.#workgroupSize = workgroupSize;
  }

  of(value: Value): Form | undefined {
    return this.#term(value, 8)?.form;
  }

  /** `depth` bounds the search, which would otherwise revisit shared values without end. */
  #term(value: Value, depth: number): Term | undefined {
    const axis = value === this.#loopIndex ? "k" : globalAxis(value, this.#definitions, this.#workgroupSize);
    if (axis) return { form: () => ({ ...ZERO, [axis]: 1 }), varies: true };
    const definition = value.type.scalar === "u32" && depth > 0 ? this.#definitions.get(value) : undefined;
    if (definition?.kind === "constant")
      return { form: () => ({ ...ZERO, constant: definition.value }), varies: false };
    if (definition?.kind === "scalar")
      return { form: (words) => ({ ...ZERO, constant: words[definition.word] ?? 0 }), varies: false };
    if (definition?.kind !== "operation") return undefined;
    const [a, b] = definition.operands.map((operand) => this.#term(operand, depth - 1));
    if (!a || !b) return undefined;
    const varies = a.varies || b.varies;
    if (definition.operation === "add")
      return { form: (words) => combine(a.form(words), b.form(words), 1, 1), varies };
    if (definition.operation !== "mul" || (a.varies && b.varies)) return undefined;
    const [scaled, factor] = a.varies ? [a, b] : [b, a];
    return { form: (words) => combine(scaled.form(words), ZERO, factor.form(words).constant, 0), varies };
  }
}
