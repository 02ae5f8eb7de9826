// Turns boxes that fit their bindings into launches. A kernel is keyed by how its arrays can be read, never
// by their sizes.

import { isNarrow, type Kernel, type Lanes, type Size3 } from "@samebit/kernel/ir";
import { MATMUL_CHUNK_LENGTH, type Capabilities, type MatrixLayout } from "@samebit/plugin-api";
import type { Pipeline, RegisteredKernel } from "@samebit/plugin-api";
import type { ElementProgram } from "../elementwise/program.js";
import { bindView, type Binding, type KernelProgram, type Step } from "../plan.js";
import { buildCombine, buildCopy, buildFinish, buildPack, FINISH_COLUMNS } from "./kernels/auxiliary.js";
import type { EpilogueSpec } from "./kernels/epilogue.js";
import { scheduleScalars, type Access, type GemmSpec } from "./kernels/frame.js";
import { buildGemm } from "./kernels/gemm.js";
import { PASSED_STRIDES, type ArrayKind } from "./kernels/parameters.js";
import { groupWidth } from "./kernels/register-block.js";
import { knownAnswer } from "./known-answer.js";
import { along, COLUMNS, extents, INNER, productType, ROWS, runsAlongK } from "./problem.js";
import type { Box, Strided } from "./problem.js";
import type { GeneratedVariant, SerialVariant, Size2 } from "./variant.js";

/** One pass along K over a piece of the product. */
export interface Pass {
  readonly box: Box;
  readonly sums: Strided;
  /** Earlier passes have left totals in `sums`. */
  readonly carries: boolean;
  /** Set on the last pass. */
  readonly finish: Pick<EpilogueSpec, "program" | "inPlace"> | undefined;
  /** Its sums keep subnormals where the device would flush them. */
  readonly guarded: boolean;
  /** Set for a repair: the keys that the scans of A and B found, each with its lines as rows. */
  readonly scans?: readonly Strided[] | undefined;
}

/** An array whose offset counts from the start of its binding. */
interface Bound extends Strided {
  readonly binding: Binding;
}

export function bind(array: Strided, sizes: readonly number[], capabilities: Capabilities): Bound {
  const { slot, sizeBytes } = array;
  if (sizeBytes !== undefined) return { ...array, binding: { slot, offsetBytes: 0, sizeBytes } };
  return { ...array, ...bindView(slot, { ...array, shape: sizes }, capabilities) };
}

export function outputsOf({ result }: Box, program: ElementProgram): Strided[] {
  return program.outputs.map((type, at) => ({ ...result, slot: result.slot + at, type }));
}

function scalarsOf({ offset, strides }: Strided, kind: ArrayKind): number[] {
  return [offset, ...strides.slice(0, ROWS), ...PASSED_STRIDES[kind].map((axis) => along(strides, axis))];
}

export function programOf<S extends object>(
  name: string,
  spec: S,
  build: (spec: S) => Kernel,
): KernelProgram {
  const text = JSON.stringify(spec, (field, value: unknown) =>
    field === "program" ? (value as ElementProgram).key : value,
  );
  return { key: `matmul ${name} ${text}`, build: () => build(spec) };
}

interface Parameters {
  readonly buffers: Binding[];
  readonly scalars: number[];
}

/** The box's sizes and the arrays' parameters, then those of `declareEpilogue`. */
function parametersOf(
  { box, finish }: Pick<Pass, "box" | "finish">,
  arrays: readonly (readonly [Bound, ArrayKind])[],
  capabilities: Capabilities,
): Parameters & { readonly epilogue: EpilogueSpec | undefined } {
  const bound = (array: Strided): Bound => bind(array, box.sizes, capabilities);
  const all = [...arrays, ...(finish ? box.inputs.map((input) => [bound(input), "elements"] as const) : [])];
  const buffers = all.map(([{ binding }]) => binding);
  const scalars = [...box.sizes, ...all.flatMap(([array, kind]) => scalarsOf(array, kind))];
  if (!finish) return { buffers, scalars, epilogue: undefined };

  scalars.push(...scalarsOf(box.result, "rows"));
  for (const [at, output] of outputsOf(box, finish.program).map(bound).entries()) {
    if (at === finish.inPlace) continue;
    buffers.push(output.binding);
    scalars.push(box.result.offset - output.offset);
  }
  const columnStrides = box.inputs
    .map(({ strides }) => along(strides, COLUMNS))
    .map((stride) => (stride === 0 || stride === 1 ? stride : "any"));
  return { buffers, scalars, epilogue: { ...finish, columnStrides } };
}

/** Whether aligned vectors tile the array along an axis. */
function tilesBy(
  lanes: number,
  { offset, strides }: Strided,
  sizes: readonly number[],
  axis: number,
): boolean {
  const others = strides.filter((_, at) => at !== strides.length + axis);
  return (
    along(strides, axis) === 1 && [offset, along(sizes, axis), ...others].every((size) => size % lanes === 0)
  );
}

function wideAccess(array: Strided, sizes: readonly number[], outer: number, lanes: Lanes): Access {
  const { type, panel } = array;
  if (panel) return { type, alongK: false, lanes: 1, panel };
  const alongK = runsAlongK(array, outer);
  const contiguous =
    along(array.strides, alongK ? INNER : outer) === 1 && (alongK || along(sizes, outer) >= lanes);
  return { type, alongK: alongK && contiguous, lanes: contiguous ? lanes : 1 };
}

function accessOf(array: Strided, sizes: readonly number[], side: 0 | 1, variant: GeneratedVariant): Access {
  const outer = side === 0 ? ROWS : COLUMNS;
  if (variant.step === "serial")
    return wideAccess(array, sizes, outer, variant.vectorLoads ? variant.lanes : 1);
  const alongK = runsAlongK(array, outer);
  const run = alongK ? variant.depth : variant.step === "direct" ? variant.block[side] : variant.tile[side];
  const widest = groupWidth(run);
  const lanes = variant.vectorLoads && tilesBy(widest, array, sizes, alongK ? INNER : outer) ? widest : 1;
  return { type: array.type, alongK: alongK && (lanes > 1 || variant.step !== "direct"), lanes };
}

/** Shrinks the tile, by whole blocks, until every core has several. */
function serialTile({ tile, block }: SerialVariant, box: Box, capabilities: Capabilities): Size2 {
  const { batches, m, n } = extents(box);
  const cores = capabilities.computeUnits ?? 4;
  const even = (size: number, axis: 0 | 1, parts: number): number => {
    const count = Math.max(Math.ceil(size / tile[axis]), Math.ceil(parts));
    return Math.ceil(size / count / block[axis]) * block[axis];
  };
  const rows = even(m, 0, (4 * cores) / (batches * Math.ceil(n / tile[1])));
  return [rows, even(n, 1, cores / (batches * Math.ceil(m / rows)))];
}

/** With `planes`, each chunk's sum goes to its own plane, for `combineStep` to add. */
export function gemmStep(
  pass: Pass,
  variant: GeneratedVariant,
  capabilities: Capabilities,
  planes?: Strided,
): Step {
  const { box } = pass;
  const { sizes } = box;
  const { batches, m, n, k } = extents(box);
  const [a, b] = [bind(box.a, sizes, capabilities), bind(box.b, sizes, capabilities)];
  const sums = bind(planes ?? pass.sums, sizes, capabilities);
  const finish = planes ? undefined : pass.finish;
  const { buffers, scalars, epilogue } = parametersOf(
    { box, finish },
    [
      [a, "left"],
      [b, "right"],
      [sums, "rows"],
      ...(pass.scans ?? []).map((keys) => [bind(keys, sizes, capabilities), "rows"] as const),
    ],
    capabilities,
  );

  const chunks = Math.max(1, Math.ceil(k / MATMUL_CHUNK_LENGTH));
  const partitions = planes ? Math.min(variant.splits, chunks) : 1;
  const [tileRows, tileColumns] =
    variant.step === "serial" ? serialTile(variant, box, capabilities) : variant.tile;
  const schedule = scheduleScalars({
    tileRows,
    tileColumns,
    // Matrix units choose their own order, so they keep their accumulators to the end.
    chunkLength: MATMUL_CHUNK_LENGTH * (variant.step === "units" && !planes ? chunks : 1),
    partitions,
    planeStride: planes ? batches * m * n : 0,
    firstCarried: planes ? chunks : Number(!pass.carries),
  });
  const storesVectors = variant.step === "direct" || variant.step === "staged";
  const spec: GemmSpec = {
    variant: { ...variant, splits: 1, tile: variant.step === "serial" ? variant.block : variant.tile },
    batchRank: sizes.length - 3,
    a: accessOf(a, sizes, 0, variant),
    b: accessOf(b, sizes, 1, variant),
    sumLanes:
      storesVectors && variant.vectorLoads && variant.block[1] > 1 && tilesBy(4, sums, sizes, COLUMNS)
        ? 4
        : 1,
    epilogue,
    guarded: pass.guarded,
    repairs: pass.scans !== undefined,
  };
  return {
    program: {
      ...programOf("gemm", spec, buildGemm),
      knownAnswer: (mayRearrange) =>
        knownAnswer(spec, mayRearrange, (small) => gemmStep(small, variant, capabilities)),
    },
    buffers,
    scalars: [...schedule, ...scalars],
    takesArguments: epilogue !== undefined,
    grid: [Math.ceil(n / tileColumns), Math.ceil(m / tileRows), batches * partitions],
  };
}

export function lineOfInvocations({ limits }: Capabilities): number {
  return 2 ** Math.floor(Math.log2(Math.min(64, limits.maxWorkgroupInvocations, limits.maxWorkgroupSize[0])));
}

export function combineStep(pass: Pass, planes: Strided, capabilities: Capabilities): Step {
  const { sizes } = pass.box;
  const { batches, m, n, k } = extents(pass.box);
  const arrays = [planes, pass.sums].map((array) => [bind(array, sizes, capabilities), "rows"] as const);
  const { buffers, scalars, epilogue } = parametersOf(pass, arrays, capabilities);
  const invocations = lineOfInvocations(capabilities);
  const spec = {
    batchRank: sizes.length - 3,
    type: productType(planes.type),
    invocations,
    epilogue,
    guarded: pass.guarded,
  };
  return {
    program: programOf("combine", spec, buildCombine),
    buffers,
    scalars: [Math.ceil(k / MATMUL_CHUNK_LENGTH), batches * m * n, Number(pass.carries), ...scalars],
    takesArguments: epilogue !== undefined,
    grid: [Math.ceil((m * n) / invocations), 1, batches],
  };
}

/** An operand on its way to a workspace. The box has one row, and the operand's outer axis as its columns. */
export interface Move {
  readonly sizes: readonly number[];
  readonly from: Strided;
  readonly to: Strided;
}

export function moveParameters({ sizes, from, to }: Move, capabilities: Capabilities): Parameters {
  const arrays = [from, to].map((array) => bind(array, sizes, capabilities));
  return {
    buffers: arrays.map(({ binding }) => binding),
    scalars: [...sizes, ...arrays.flatMap((array) => scalarsOf(array, "right"))],
  };
}

export function copyStep(move: Move, capabilities: Capabilities): Step {
  const { batches, n, k } = extents(move);
  const spec = {
    batchRank: move.sizes.length - 3,
    type: move.from.type,
    invocations: lineOfInvocations(capabilities),
  };
  const grid: Size3 = [Math.ceil(n / spec.invocations), k, batches];
  return { program: programOf("copy", spec, buildCopy), ...moveParameters(move, capabilities), grid };
}

export function packStep(move: Move, panel: number, most: Lanes, capabilities: Capabilities): Step {
  const { batches, n, k } = extents(move);
  const lanes = Math.min(most, panel & -panel) as Lanes;
  const source = wideAccess(move.from, move.sizes, COLUMNS, lanes);
  // Either way, a workgroup reads a few long runs of memory.
  const [outer, inner] = source.alongK ? [panel, 4096] : [panel * Math.ceil(1024 / panel), 16];
  const { buffers, scalars } = moveParameters(move, capabilities);
  return {
    program: programOf("pack", { batchRank: move.sizes.length - 3, source, panel, lanes }, buildPack),
    buffers,
    scalars: [outer, inner, ...scalars],
    grid: [Math.ceil(n / outer), Math.ceil(k / inner), batches],
  };
}

/** A is worth packing only where its rows cannot be streamed as they are. */
export const needsPanels = (a: Strided): boolean => isNarrow(a.type) || !runsAlongK(a, ROWS);

/** `undefined` where the pass is not a problem that the kernel can take. */
export function registeredSteps(
  pass: Pass,
  registered: RegisteredKernel,
  capabilities: Capabilities,
): Step[] | undefined {
  const { box } = pass;
  const { batches, m, n, k } = extents(box);
  const bound = (array: Strided): Bound => bind(array, box.sizes, capabilities);
  const [a, b, sums] = [bound(box.a), bound(box.b), bound(pass.sums)];
  const layout = ({ offset, strides }: Strided, rows: number, columns: number): MatrixLayout => ({
    offset,
    batchStride: along(strides, 0),
    rowStride: along(strides, rows),
    columnStride: along(strides, columns),
  });
  const problem = { type: a.type, batches, m, n, k, a: layout(a, ROWS, INNER), b: layout(b, INNER, COLUMNS) };
  const c = layout(sums, ROWS, COLUMNS);
  const dense =
    c.offset === 0 && (m === 1 || c.rowStride === n) && (batches === 1 || c.batchStride === m * n);
  if (k === 0 || pass.carries || !dense || !registered.accepts(problem)) return undefined;

  const key = `matmul ${registered.name} ${JSON.stringify(problem)}`;
  const operands = [a.binding, b.binding];
  const alone: Step = {
    program: { key, compile: () => registered.compile(problem) },
    buffers: [...operands, sums.binding],
    scalars: [],
    grid: [1, 1, 1],
  };
  const { buffers, scalars, epilogue } = parametersOf(pass, [[sums, "rows"]], capabilities);
  if (!epilogue) return [alone];

  const type = productType(a.type);
  const lanes = Math.max(1, (capabilities.serialLanes ?? 1) / (type === "f64" ? 2 : 1)) as Lanes;
  const program = programOf("finish", { type, lanes, epilogue }, buildFinish);
  if (!registered.takesEpilogue) {
    const grid: Size3 = [Math.ceil(n / FINISH_COLUMNS), batches * m, 1];
    return [alone, { program, buffers, scalars, takesArguments: true, grid }];
  }
  const compile = (pipeline: Pipeline | undefined): Promise<Pipeline> =>
    registered.compile(problem, pipeline && { pipeline, columnsPerWorkgroup: FINISH_COLUMNS });
  return [
    {
      ...alone,
      program: { key: `${key} ${program.key}`, inner: program, compile },
      buffers: [...operands, ...buffers],
      scalars,
      takesArguments: true,
    },
  ];
}
