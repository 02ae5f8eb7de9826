// Vector loads and stores with a count, for every element type and width. Each workgroup has another count. The
// lanes that a load reads end with its buffer, and a store has other values beside it, so a lane too many shows.

import { buildKernel, Expr, type KernelBuilder } from "@samebit/kernel/internal";
import { elementBytes, isFloat, LANE_COUNTS, type ElementType, type Lanes } from "@samebit/kernel/ir";
import { expectElements, Unsupported, type Check } from "../check.js";
import { Random, times } from "../random.js";
import type { Subject } from "../subject.js";
import { arrayTypes, ordinary, type Elements } from "../values.js";

/** A count is unsigned, and may be above the lanes. */
const COUNTS = [...times(34, (count) => count), 256, 2 ** 31, 2 ** 32 - 1];
const INPUT_LENGTH = 64;
/** Room for a vector at an odd index. */
const SLOT = 34;

const slotOf = (width: number, part: number): number => (2 * width + part) * COUNTS.length * SLOT + 1;

function emitCopies(k: KernelBuilder, type: ElementType, widths: readonly Lanes[]): void {
  const { emitter } = k;
  const counts = k.input("counts", "u32");
  const [input, output] = [k.input("input", type).array, k.output("output", type).array];
  const [count, own] = [counts.load(k.workgroupId.x), k.workgroupId.x.mul(SLOT)];
  for (const [width, lanes] of widths.entries()) {
    const end = k.u32(INPUT_LENGTH).sub(count.min(lanes));
    const masked = new Expr(emitter, emitter.load(input, end.value, lanes, false, count.value));
    emitter.store(output, own.add(slotOf(width, 0)).value, masked.value);
    const whole = emitter.load(input, k.u32(0).value, lanes, true);
    emitter.store(output, own.add(slotOf(width, 1)).value, whole, false, count.value);
  }
}

function contents(type: ElementType, length: number): Elements {
  const random = new Random(length);
  const draw = (): number =>
    isFloat(type) ? ordinary(type, random) : type === "bool" ? random.below(2) : random.word();
  return new arrayTypes[type](times(length, draw));
}

function copied(input: Elements, output: Elements, widths: readonly Lanes[]): Elements {
  for (const [width, lanes] of widths.entries()) {
    for (const [workgroup, count] of COUNTS.entries()) {
      const [own, touched] = [workgroup * SLOT, Math.min(count, lanes)];
      const loaded = own + slotOf(width, 0);
      output.fill(0, loaded, loaded + lanes).set(input.slice(INPUT_LENGTH - touched), loaded);
      output.set(input.slice(0, touched), own + slotOf(width, 1));
    }
  }
  return output;
}

export function maskChecks(subject: Subject): Check[] {
  const { f64, limits } = subject.capabilities;
  const widths = LANE_COUNTS.filter((lanes) => lanes <= limits.maxVectorLanes);
  return (Object.keys(elementBytes) as ElementType[]).map((type) => ({
    name: `masked loads and stores of ${type}`,
    async run() {
      if (type === "f64" && !f64) throw new Unsupported("the device has no f64");
      const [input, output] = [contents(type, INPUT_LENGTH), contents(type, slotOf(widths.length, 0))];
      const expected = copied(input, output.slice(), widths);
      const kernel = buildKernel({ name: "masks", workgroupSize: 1 }, (k) => emitCopies(k, type, widths));
      await subject.run(kernel, {
        arrays: [Uint32Array.from(COUNTS), input, output],
        grid: [COUNTS.length, 1, 1],
      });
      expectElements(`the ${type} buffer`, output, expected);
    },
  }));
}
