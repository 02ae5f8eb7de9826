// Strength reduction, which V8 does not do. Where a loop's accesses move by a fixed distance on each pass, a pointer
// moves with them, and accesses that lie a constant distance apart share one.

import { elementBytes, polynomials, termsKey } from "@samebit/kernel/ir";
import type { Instruction, KernelArray, Polynomial, Term, Value } from "@samebit/kernel/ir";
import { i32, op, type Code } from "../wasm/index.js";
import type { Access, Place } from "./memory.js";
import type { Registers } from "./registers.js";

/** With more, pointers leave x86-64's registers, and moving them costs more than it saves. */
const MAX_POINTERS = 10;
/** An offset does not wrap as an index does. The heap ends this far short of 4 GiB, so one from an element cannot. */
const MAX_OFFSET_BYTES = 2 ** 16;

/** Gives each value of the loop's own block as a polynomial of the loop's index and of values from before it. */
function loopPolynomials(
  { body }: Instruction<"for">,
  constants: ReadonlyMap<number, number>,
): (value: Value) => Polynomial | undefined {
  const inside = new Map<number, Instruction>();
  for (const instruction of body) {
    // Scalars and builtins are bound before the body, wherever they are defined.
    if ("result" in instruction && instruction.kind !== "scalar" && instruction.kind !== "builtin")
      inside.set(instruction.result.id, instruction);
  }
  const polynomialOf = polynomials(({ id }) => constants.get(id) ?? inside.get(id));
  return (value) => {
    const polynomial = polynomialOf(value);
    const isOpaque = polynomial.terms.some(({ factors }) => factors.some(({ id }) => inside.has(id)));
    return isOpaque ? undefined : polynomial;
  };
}

/** Accesses whose indices differ by constants. The first has offset 0, so it has run before any other does. */
interface Stream {
  readonly array: KernelArray;
  readonly key: string;
  readonly index: Polynomial;
  readonly offsetsBytes: Map<Access, number>;
}

function streamsOf(loop: Instruction<"for">, constants: ReadonlyMap<number, number>): Stream[] {
  const polynomialOf = loopPolynomials(loop, constants);
  const degree = ({ factors }: Term): number => factors.filter(({ id }) => id === loop.index.id).length;
  const streams: Stream[] = [];
  for (const access of loop.body) {
    if (access.kind !== "load" && access.kind !== "store") continue;
    const index = polynomialOf(access.index);
    if (!index || Math.max(...index.terms.map(degree)) !== 1) continue;
    const { array } = access;
    const key = `${array.id} ${termsKey(index.terms)}`;
    const offsetFrom = (stream: Stream): number =>
      (index.constant - stream.index.constant) * elementBytes[array.element];
    const near = streams.find(
      (stream) => stream.key === key && offsetFrom(stream) >= 0 && offsetFrom(stream) < MAX_OFFSET_BYTES,
    );
    if (near) near.offsetsBytes.set(access, offsetFrom(near));
    else streams.push({ array, key, index, offsetsBytes: new Map([[access, 0]]) });
    if (streams.length > MAX_POINTERS) return [];
  }
  return streams;
}

/**
 * The code before a loop, and the loop's body. `compileBody` is given the addresses of the accesses that have pointers.
 * The loop's index must be defined already.
 */
export function withPointers(
  loop: Instruction<"for">,
  registers: Registers,
  placeOf: (array: KernelArray) => Place,
  compileBody: (addresses: ReadonlyMap<Access, Place>) => Code,
): { before: Code; body: Code } {
  const evaluate = (terms: readonly Term[], loopIndex: Value): Code =>
    terms.reduce<Code>((sum, { coefficient, factors }) => {
      const codes = factors.map((factor) => registers.part(factor.id === loop.index.id ? loopIndex : factor));
      const term = codes.reduce<Code>((left, right) => op("i32.mul", left, right), i32(coefficient));
      return op("i32.add", sum, term);
    }, i32(0));

  const addresses = new Map<Access, Place>();
  const pointers = streamsOf(loop, registers.constants).map(({ array, index, offsetsBytes }) => {
    const [pointer, stride] = [registers.borrow("i32"), registers.borrow("i32")];
    const place = placeOf(array);
    for (const [access, offsetBytes] of offsetsBytes)
      addresses.set(access, { base: pointer.get, offsetBytes: place.offsetBytes + offsetBytes });
    const bytes = [...index.terms, { coefficient: index.constant, factors: [] }].map((term) => ({
      ...term,
      coefficient: Math.imul(term.coefficient, elementBytes[array.element]),
    }));
    const moving = bytes.filter(({ factors }) => factors.some(({ id }) => id === loop.index.id));
    const first = op("i32.add", place.base, evaluate(bytes, loop.start));
    return {
      locals: [pointer, stride],
      start: [stride.set(evaluate(moving, loop.step)), pointer.set(op("i32.sub", first, stride.get))],
      // Advancing first spares the engine from widening each address.
      advance: pointer.set(op("i32.add", pointer.get, stride.get)),
    };
  });
  const body = [pointers.map(({ advance }) => advance), compileBody(addresses)];
  for (const local of pointers.flatMap(({ locals }) => locals)) registers.giveBack(local);
  return { before: pointers.map(({ start }) => start), body };
}
