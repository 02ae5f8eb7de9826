// Runs an element job as launches of its own.

import { buildKernel, type KernelBuilder } from "@samebit/kernel/internal";
import type { Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { elementCount, type Step } from "../plan.js";
import { halves, mergeAxes, sliceJob, type ElementJob } from "./job.js";
import { createElementPass, type ElementPass } from "./pass.js";
import { canMask, elementsPerWorkgroup, runSpan, vectorsKey, type Vectors } from "./span.js";
import { turnedStep } from "./turned.js";

/** The side of a square that stays in cache while an operand is read across its rows. */
const SERIAL_TILE = 64;

/** From so many elements, going without masks gains more than it costs to compile another kernel. */
const UNMASKED_ELEMENTS = 2 ** 20;

/** What decides how a pass is shared among workgroups. */
type Extent = Pick<ElementJob, "shape" | "inputs" | "outputs">;

/**
 * With masks a vector fills two registers, which gives the processor two chains of operations to overlap. Without
 * them, wider vectors would leave more elements to go singly.
 */
function serialVectors(
  { shape }: Extent,
  { contiguousTypes }: ElementPass,
  serialLanes: Lanes,
  capabilities: Capabilities,
): Vectors {
  if (!contiguousTypes || !canMask(contiguousTypes, capabilities))
    return { lanes: serialLanes, tail: "scalar" };
  const wanted = contiguousTypes.includes("f64") ? serialLanes : 2 * serialLanes;
  const lanes = Math.min(wanted, capabilities.limits.maxVectorLanes) as Lanes;
  const isWhole = elementCount(shape) >= UNMASKED_ELEMENTS && (shape.at(-1) ?? 1) % lanes === 0;
  return { lanes, tail: isWhole ? "none" : "masked" };
}

/** Each workgroup loops over a rectangle. */
function serialStep(job: Extent, pass: ElementPass, serialLanes: Lanes, capabilities: Capabilities): Step {
  const vectors = serialVectors(job, pass, serialLanes, capabilities);
  const [rows, columns] = [elementCount(job.shape.slice(0, -1)), job.shape.at(-1) ?? 1];
  const strided =
    rows > 1 && [...job.inputs, ...job.outputs].some(({ view }) => Math.abs(view.strides.at(-1) ?? 0) > 1);
  const elements = elementsPerWorkgroup(rows * columns, capabilities);
  const width = Math.min(columns, strided ? SERIAL_TILE : elements);
  const height = Math.floor(elements / width);
  const build = (k: KernelBuilder): void => {
    const [rowCount, columnCount] = [k.scalar("rows", "u32"), k.scalar("columns", "u32")];
    const [groupRows, groupColumns] = [k.scalar("height", "u32"), k.scalar("width", "u32")];
    const atRow = pass.declare(k);
    const [top, left] = [k.workgroupId.y.mul(groupRows), k.workgroupId.x.mul(groupColumns)];
    const right = left.add(groupColumns).min(columnCount);
    k.for({ start: top, end: top.add(groupRows).min(rowCount) }, (row) => {
      const run = atRow(row);
      runSpan(k, (column, lanes, count) => run(column, lanes, { count }), left, right, vectors);
    });
  };
  return {
    program: {
      key: `map serial ${vectorsKey(vectors)} ${pass.key}`,
      build: () => buildKernel({ name: "map", workgroupSize: 1 }, build),
    },
    buffers: pass.buffers,
    scalars: [rows, columns, height, width, ...pass.scalars],
    takesArguments: true,
    grid: [Math.ceil(columns / width), Math.ceil(rows / height), 1],
  };
}

/** Each invocation takes one vector. */
function parallelStep(job: Extent, pass: ElementPass, { limits }: Capabilities): Step {
  const lanes = pass.alignedLanes(4) ? 4 : 1;
  const workgroupSize = Math.min(256, limits.maxWorkgroupInvocations, limits.maxWorkgroupSize[0]);
  const vectors = elementCount(job.shape) / lanes;
  const oneRow = job.shape.length === 1;
  const build = (k: KernelBuilder): void => {
    const [count, perRow] = [k.scalar("vectors", "u32"), k.scalar("vectorsInRow", "u32")];
    const atRow = pass.declare(k);
    const at = k.globalId.x;
    k.if(at.lt(count), () => {
      const row = oneRow ? k.u32(0) : at.apply("quotient", [perRow]);
      atRow(row)(at.sub(row.mul(perRow)).mul(lanes), lanes, { aligned: true });
    });
  };
  return {
    program: {
      key: `map ${lanes} ${pass.key}`,
      build: () => buildKernel({ name: "map", workgroupSize }, build),
    },
    buffers: pass.buffers,
    scalars: [vectors, (job.shape.at(-1) ?? 1) / lanes, ...pass.scalars],
    takesArguments: true,
    grid: [Math.ceil(vectors / workgroupSize), 1, 1],
  };
}

/** One launch that visits every element. The pass's buffers must be within the binding limit. */
export function planPass(extent: Extent, pass: ElementPass, capabilities: Capabilities): Step {
  const { serialLanes } = capabilities;
  return serialLanes
    ? serialStep(extent, pass, serialLanes, capabilities)
    : parallelStep(extent, pass, capabilities);
}

/** The axis along which some operand reaches furthest. */
function longestAxis({ shape, inputs, outputs }: ElementJob): number {
  const reach = shape.map((length, axis) =>
    Math.max(...[...inputs, ...outputs].map(({ view }) => (length - 1) * Math.abs(view.strides[axis] ?? 0))),
  );
  return reach.indexOf(Math.max(...reach));
}

/** A job whose operands pass the binding limit is halved until they fit. */
export function planElements(whole: ElementJob, capabilities: Capabilities): Step[] {
  if (elementCount(whole.shape) === 0) return [];
  const job = mergeAxes(whole, { keepLast: false });
  const pass = createElementPass(job, capabilities);
  if (pass.buffers.every(({ sizeBytes }) => sizeBytes <= capabilities.limits.maxBindingBytes)) {
    return [turnedStep(job, pass, capabilities) ?? planPass(job, pass, capabilities)];
  }
  const axis = longestAxis(job);
  const length = job.shape[axis] ?? 1;
  if (length === 1) throw new RangeError("Operands that share a slot lie too far apart to be bound together");
  return halves(length).flatMap(([start, end]) =>
    planElements(sliceJob(job, axis, start, end), capabilities),
  );
}
