// The IR as text. Two kernels with the same text behave alike, so the text can key a cache.

import type { Block, Instruction, Kernel, Value } from "./kernel.js";
import { matrixShapeName } from "./limits.js";
import { typeName } from "./types.js";
import { survey } from "./walk.js";

const name = ({ id }: Pick<Value, "id">): string => `%${id}`;

function describe(instruction: Instruction): string {
  const place = "array" in instruction ? `${name(instruction.array)}[${name(instruction.index)}]` : "";
  const aligned = "aligned" in instruction && instruction.aligned ? " aligned" : "";
  const count = "count" in instruction && instruction.count ? ` first ${name(instruction.count)}` : "";
  switch (instruction.kind) {
    case "constant":
      return Object.is(instruction.value, -0) ? "-0" : String(instruction.value);
    case "operation": {
      const keep =
        { true: " keeping subnormals", false: " free to flush" }[String(instruction.keepSubnormals)] ?? "";
      return `${instruction.operation}(${instruction.operands.map(name).join(", ")})${keep}`;
    }
    case "builtin":
      return instruction.builtin;
    case "scalar":
      return `scalars[${instruction.word}]`;
    case "get":
      return `get ${name(instruction.variable)}`;
    case "set":
      return `set ${name(instruction.variable)} = ${name(instruction.value)}`;
    case "lane":
      return `${name(instruction.vector)}.${instruction.lane}`;
    case "vector":
      return `<${instruction.lanes.map(name).join(", ")}>`;
    case "load":
      return `${place}${aligned}${count}`;
    case "store":
      return `${place}${aligned}${count} = ${name(instruction.value)}`;
    case "prefetch":
      return `prefetch ${place}`;
    case "atomic":
      return `atomic ${instruction.operation}(${place}, ${name(instruction.value)})`;
    case "if":
      return `if ${name(instruction.condition)}`;
    case "for": {
      const { index, start, end, step } = instruction;
      return `for ${name(index)} from ${name(start)} below ${name(end)} by ${name(step)}`;
    }
    case "break":
      return "break";
    case "barrier":
      return instruction.buffers ? "barrier with buffers" : "barrier";
    case "fragmentClear":
      return `clear ${name(instruction.fragment)}`;
    case "fragmentLoad":
    case "fragmentStore": {
      const layout = `${instruction.columnMajor ? "columns" : "rows"} ${name(instruction.stride)} apart`;
      return `${instruction.kind} ${name(instruction.fragment)}, ${place}, ${layout}`;
    }
    case "fragmentMultiplyAdd":
      return `${name(instruction.accumulator)} += ${name(instruction.a)} * ${name(instruction.b)}`;
  }
}

function printBlock(block: Block, indent: string, lines: string[]): void {
  for (const instruction of block) {
    const result = "result" in instruction ? instruction.result : undefined;
    const target = result ? `${name(result)}: ${typeName(result.type)} = ` : "";
    lines.push(indent + target + describe(instruction));
    if (instruction.kind === "for") printBlock(instruction.body, `${indent}  `, lines);
    if (instruction.kind !== "if") continue;
    printBlock(instruction.then, `${indent}  `, lines);
    if (instruction.otherwise.length > 0) lines.push(`${indent}else`);
    printBlock(instruction.otherwise, `${indent}  `, lines);
  }
}

export function printKernel(kernel: Kernel): string {
  const quote = (text: string): string => JSON.stringify(text);
  const subgroup = kernel.subgroupSize === undefined ? "" : `, subgroup ${kernel.subgroupSize}`;
  const lines = [
    `kernel ${quote(kernel.name)}, workgroup ${kernel.workgroupSize.join("x")}${subgroup}`,
    ...kernel.buffers.map(
      (b) => `${b.writable ? "output" : "input"} ${name(b)} ${quote(b.name)}: ${b.element}[]`,
    ),
    ...kernel.workgroupArrays.map((a) => `shared ${name(a)} ${quote(a.name)}: ${a.element}[${a.length}]`),
    ...kernel.scalars.map((scalar, word) => `scalars[${word}] ${quote(scalar.name)}: ${scalar.type}`),
    ...[...survey(kernel).fragments].map(
      (f) => `fragment ${name(f)}: ${f.use} of ${matrixShapeName(f.shape)}`,
    ),
  ];
  printBlock(kernel.body, "  ", lines);
  return `${lines.join("\n")}\n`;
}
