// Prints a kernel's body in any C-like language, one statement for each instruction. With one operation
// in a statement, a compiler that contracts only within an expression has nothing to contract.

import type { Block, Instruction, Kernel, Value } from "../ir/kernel.js";
import { survey, walk } from "../ir/walk.js";
import type { Dialect, FragmentDialect } from "./dialect.js";

const INDENT = "  ";

/** The name of a value, variable, fragment or array. No text of the user's is part of it. */
export function sourceName(item: { readonly id: number }): string {
  return `${"space" in item ? "array" : "v"}${item.id}`;
}

/** A decimal that reads back as the same finite number, and that no language takes for an integer. */
export function floatLiteral(value: number): string {
  const text = Object.is(value, -0) ? "-0" : String(value);
  return /[.e]/.test(text) ? text : `${text}.0`;
}

/**
 * The lines between the braces of the kernel's function, indented once. The backend writes the rest: the
 * signature, and a declaration of each array under its `sourceName`.
 */
export function printBody(kernel: Kernel, dialect: Dialect): string {
  const lines: string[] = [];
  const constants = new Map<number, number>();
  walk(kernel.body, (instruction) => {
    if (instruction.kind === "constant") constants.set(instruction.result.id, instruction.value);
  });

  /** Literal bounds let a WGSL compiler prove that a loop ends, and so leave out its guard. */
  function bound(value: Value): string {
    const constant = constants.get(value.id);
    return constant === undefined ? sourceName(value) : dialect.constant(constant, value.type);
  }

  function printBlock(block: Block, indent: string): void {
    for (const instruction of block) {
      if (instruction.kind === "if") {
        lines.push(`${indent}if (${sourceName(instruction.condition)}) {`);
        printBlock(instruction.then, indent + INDENT);
        if (instruction.otherwise.length > 0) lines.push(`${indent}} else {`);
        printBlock(instruction.otherwise, indent + INDENT);
        lines.push(`${indent}}`);
      } else if (instruction.kind === "for") {
        const { index, start, end, step, body } = instruction;
        const name = sourceName(index);
        const first = `${dialect.declare(name, index.type)} = ${bound(start)}`;
        lines.push(`${indent}for (${first}; ${name} < ${bound(end)}; ${name} += ${bound(step)}) {`);
        printBlock(body, indent + INDENT);
        lines.push(`${indent}}`);
      } else {
        for (const statement of statementsOf(instruction, dialect)) lines.push(`${indent}${statement};`);
      }
    }
  }

  const { variables, fragments } = survey(kernel);
  for (const variable of variables) {
    lines.push(`${INDENT}${dialect.declare(sourceName(variable), variable.type)};`);
  }
  for (const fragment of fragments) {
    lines.push(`${INDENT}${fragmentsOf(dialect).declare(sourceName(fragment), fragment)};`);
  }
  printBlock(kernel.body, INDENT);
  return lines.join("\n");
}

function fragmentsOf({ fragments }: Dialect): FragmentDialect {
  if (!fragments) throw new TypeError("The kernel uses matrix fragments, and the dialect has none");
  return fragments;
}

type Simple = Exclude<Instruction, Instruction<"if" | "for">>;

function statementsOf(instruction: Simple, dialect: Dialect): readonly string[] {
  if ("result" in instruction) {
    const { result } = instruction;
    return [dialect.define(sourceName(result), result.type, expressionOf(instruction, dialect))];
  }
  switch (instruction.kind) {
    case "set":
      return [`${sourceName(instruction.variable)} = ${sourceName(instruction.value)}`];
    case "store":
      return dialect.store(instruction, sourceName(instruction.index), sourceName(instruction.value));
    case "prefetch":
      return [];
    case "break":
      return ["break"];
    case "barrier":
      return dialect.barrier(instruction.buffers);
    case "fragmentClear":
      return [`${sourceName(instruction.fragment)} = ${fragmentsOf(dialect).zero(instruction.fragment)}`];
    case "fragmentLoad": {
      const { fragment, index, stride } = instruction;
      const loaded = fragmentsOf(dialect).load(instruction, sourceName(index), sourceName(stride));
      return [`${sourceName(fragment)} = ${loaded}`];
    }
    case "fragmentStore": {
      const { index, stride } = instruction;
      return [fragmentsOf(dialect).store(instruction, sourceName(index), sourceName(stride))];
    }
    case "fragmentMultiplyAdd": {
      const { a, b, accumulator } = instruction;
      const sum = sourceName(accumulator);
      return [`${sum} = ${fragmentsOf(dialect).multiplyAdd(sourceName(a), sourceName(b), sum)}`];
    }
  }
}

function expressionOf(instruction: Extract<Instruction, { result: Value }>, dialect: Dialect): string {
  const { type } = instruction.result;
  switch (instruction.kind) {
    case "constant":
      return dialect.constant(instruction.value, type);
    case "operation": {
      const { operation, operands } = instruction;
      const print = dialect.operations[operation];
      if (!print) throw new TypeError(`The kernel uses ${operation}, which the dialect does not have`);
      const [a = "", b = "", c = ""] = operands.map(sourceName);
      return print({ a, b, c, operand: operands.at(-1)?.type ?? type, result: type });
    }
    case "builtin":
      return dialect.builtin(instruction.builtin);
    case "scalar":
      return dialect.scalar(instruction.word, type);
    case "get":
      return sourceName(instruction.variable);
    case "lane":
      return dialect.lane(sourceName(instruction.vector), instruction.lane, type);
    case "vector":
      return dialect.vector(instruction.lanes.map(sourceName), type);
    case "load":
      return dialect.load(instruction, sourceName(instruction.index));
    case "atomic":
      return dialect.atomic(instruction, sourceName(instruction.index), sourceName(instruction.value));
  }
}
