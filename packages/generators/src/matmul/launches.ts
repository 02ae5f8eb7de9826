// Turns boxes that fit their bindings into launches. A kernel is keyed by how its arrays can be read, never
// by their sizes.

import type { Kernel, Lanes, Size3 } from "@samebit/kernel/ir";
import { MATMUL_CHUNK_LENGTH, type Capabilities, type MatrixLayout } from "@samebit/plugin-api";
import type { Pipeline, RegisteredKernel } from "@samebit/plugin-api";
import type { ElementProgram } from "../elementwise/program.js";
import { canMask } from "../elementwise/span.js";
import { pick } from "../lists.js";
import { bindView, type Binding, type KernelProgram, type Step } from "../plan.js";
import { allowFlushing, gemmAccess, scalarAccess, tilesBy, wideAccess } from "./access.js";
import { lineOfInvocations } from "./cost.js";
import { buildCombine, buildCopy, buildFinish, buildPack, FINISH_COLUMNS } from "./kernels/auxiliary.js";
import type { EpilogueSpec } from "./kernels/epilogue.js";
import { scheduleScalars, type GemmSpec } from "./kernels/frame.js";
import { buildGemm } from "./kernels/gemm.js";
import type { Access } from "./kernels/operand.js";
import { knownStride, PASSED_STRIDES, type ArrayKind } from "./kernels/parameters.js";
import { patchScalars } from "./kernels/patches.js";
import { knownAnswer } from "./known-answer.js";
import type { Move, Pass } from "./pass.js";
import { reachOf, type Patches } from "./patches.js";
import { along, COLUMNS, extents, INNER, mapOperand, productType, ROWS, storedSizes } from "./problem.js";
import type { Box, Operand, Strided } from "./problem.js";
import { stagingOf } from "./serial-memory.js";
import { serialTile } from "./serial-tiles.js";
import type { GeneratedVariant } from "./variant.js";

/** An array whose offset counts from the start of its binding. */
interface Bound extends Strided {
  readonly binding: Binding;
}

export function bind(array: Strided, sizes: readonly number[], capabilities: Capabilities): Bound {
  const { slot, sizeBytes } = array;
  if (sizeBytes !== undefined) return { ...array, binding: { slot, offsetBytes: 0, sizeBytes } };
  if (array.patches) return bindPatches(array, array.patches, sizes, capabilities);
  return { ...array, ...bindView(slot, { ...array, shape: storedSizes(array, sizes) }, capabilities) };
}

/** The offset stays that of the first image's corner, which may lie before the binding. */
function bindPatches(
  array: Strided,
  patches: Patches,
  sizes: readonly number[],
  capabilities: Capabilities,
): Bound {
  const [least, most] = reachOf(patches, along(sizes, patches.outer), along(sizes, INNER));
  const shape = sizes.with(patches.outer, 1).with(INNER, most - least + 1);
  const strides = array.strides.with(INNER, 1);
  const view = { type: array.type, shape, strides, offset: array.offset + least };
  const { binding, offset } = bindView(array.slot, view, capabilities);
  const extent = shape.reduce((end, length, axis) => end + (length - 1) * along(strides, axis), offset + 1);
  return { ...array, binding, offset: offset - least, patches: { ...patches, extent } };
}

export function outputsOf({ result }: Box, program: ElementProgram): Strided[] {
  return program.outputs.map((type, at) => ({ ...result, slot: result.slot + at, type }));
}

function scalarsOf({ offset, strides, patches, run }: Strided, kind: ArrayKind): number[] {
  if (run) return [offset, ...strides.slice(0, ROWS), along(strides, COLUMNS), run.first];
  const passed = PASSED_STRIDES[kind].map((axis) => along(strides, axis));
  return [offset, ...strides.slice(0, ROWS), ...passed, ...(patches ? patchScalars(patches) : [])];
}

export function programOf<S extends object>(
  name: string,
  spec: S,
  build: (spec: S) => Kernel,
): KernelProgram {
  const text = JSON.stringify(spec, (field, value: unknown) =>
    field === "program" ? (value as ElementProgram | undefined)?.key : value,
  );
  return { key: `matmul ${name} ${text}`, build: () => build(spec) };
}

interface Parameters {
  readonly buffers: Binding[];
  readonly scalars: number[];
  readonly takesArguments: readonly number[];
}

function operandArrays({ arrays }: Operand, kind: ArrayKind): (readonly [Strided, ArrayKind])[] {
  return arrays.map((array) => [array, kind]);
}

function arrayParameters(
  sizes: readonly number[],
  arrays: readonly (readonly [Strided, ArrayKind])[],
  capabilities: Capabilities,
): Pick<Parameters, "buffers" | "scalars"> {
  const bound = arrays.map(([array, kind]) => [bind(array, sizes, capabilities), kind] as const);
  return {
    buffers: bound.map(([{ binding }]) => binding),
    scalars: [...sizes, ...bound.flatMap(([array, kind]) => scalarsOf(array, kind))],
  };
}

const wordsOf = ({ prologue }: Operand): readonly number[] => prologue?.words ?? [];

/** The box's sizes and the arrays' parameters, then those of `declareEpilogue`. */
export function parametersOf(
  { box, finish }: Pick<Pass, "box" | "finish">,
  arrays: readonly (readonly [Strided, ArrayKind])[],
  capabilities: Capabilities,
): Parameters & { readonly epilogue: EpilogueSpec | undefined } {
  const inputs = finish ? box.inputs.map((input) => [input, "elements"] as const) : [];
  const { buffers, scalars } = arrayParameters(box.sizes, [...arrays, ...inputs], capabilities);
  if (!finish) return { buffers, scalars, takesArguments: [], epilogue: undefined };

  const { program, inPlace, words } = finish;
  scalars.push(...scalarsOf(box.result, "rows"));
  for (const [at, array] of outputsOf(box, program).entries()) {
    if (at === inPlace) continue;
    const output = bind(array, box.sizes, capabilities);
    buffers.push(output.binding);
    scalars.push(box.result.offset - output.offset);
  }
  const columnStrides = box.inputs.map(({ strides }) => knownStride(along(strides, COLUMNS)));
  return { buffers, scalars, takesArguments: words, epilogue: { program, inPlace, columnStrides } };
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
  const bound = (array: Strided): Strided => bind(array, sizes, capabilities);
  const sums = planes ?? pass.sums;
  const { buffers, scalars, takesArguments, epilogue } = parametersOf(
    { box, finish: planes ? undefined : pass.finish },
    [
      ...operandArrays(box.a, "left"),
      ...operandArrays(box.b, "right"),
      ...[sums, ...(pass.scans ?? [])].map((array) => [array, "rows"] as const),
    ],
    capabilities,
  );

  const chunks = Math.max(1, Math.ceil(k / MATMUL_CHUNK_LENGTH));
  const partitions = planes ? Math.min(variant.splits, chunks) : 1;
  const serial = variant.step === "serial" ? variant : undefined;
  const staging = serial && stagingOf(serial, box, capabilities);
  const [tileRows, tileColumns] = staging
    ? serialTile(serial, staging, box, partitions, capabilities)
    : variant.tile;
  const schedule = scheduleScalars({
    tileRows,
    tileColumns,
    // Matrix units choose their own order, so they keep their accumulators to the end.
    chunkLength: MATMUL_CHUNK_LENGTH * (variant.step === "units" && !planes ? chunks : 1),
    partitions,
    planeStride: planes ? batches * m * n : 0,
    firstCarried: planes ? chunks : Number(!pass.carries),
  });
  const accessOf = (operand: Operand, side: 0 | 1): Access => {
    const access = gemmAccess(mapOperand(operand, bound), sizes, side, variant);
    return pass.subnormals === "repaired" ? allowFlushing(access) : access;
  };
  const storesVectors = variant.step === "direct" || variant.step === "staged";
  // An input that is the same along a row is loaded as one element, with no mask.
  const inputs = epilogue ? box.inputs.filter(({ strides }) => along(strides, COLUMNS) !== 0) : [];
  const types = [...[sums, ...inputs].map(({ type }) => type), ...(epilogue?.program.outputs ?? [])];
  const spec: GemmSpec = {
    variant: { ...variant, splits: 1, tile: variant.step === "serial" ? variant.block : variant.tile },
    batchRank: sizes.length - 3,
    a: accessOf(box.a, 0),
    b: accessOf(box.b, 1),
    sumLanes:
      storesVectors && variant.vectorLoads && variant.block[1] > 1 && tilesBy(4, bound(sums), sizes, COLUMNS)
        ? 4
        : 1,
    staging,
    masked: serial && canMask(types, capabilities),
    epilogue,
    guarded: pass.subnormals === "guarded",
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
    takesArguments: [...takesArguments, ...wordsOf(box.a), ...wordsOf(box.b)],
    grid: [Math.ceil(n / tileColumns), Math.ceil(m / tileRows), batches * partitions],
  };
}

export function combineStep(pass: Pass, planes: Strided, capabilities: Capabilities): Step {
  const { sizes } = pass.box;
  const { batches, m, n, k } = extents(pass.box);
  const arrays = [planes, pass.sums].map((array) => [array, "rows"] as const);
  const { buffers, scalars, takesArguments, epilogue } = parametersOf(pass, arrays, capabilities);
  const invocations = lineOfInvocations(capabilities);
  const spec = {
    batchRank: sizes.length - 3,
    type: productType(planes.type),
    invocations,
    epilogue,
    guarded: pass.subnormals === "guarded",
  };
  return {
    program: programOf("combine", spec, buildCombine),
    buffers,
    scalars: [Math.ceil(k / MATMUL_CHUNK_LENGTH), batches * m * n, Number(pass.carries), ...scalars],
    takesArguments,
    grid: [Math.ceil((m * n) / invocations), 1, batches],
  };
}

export function moveParameters({ sizes, from, to }: Move, capabilities: Capabilities): Parameters {
  const arrays = [...operandArrays(from, "right"), [to, "right"] as const];
  return { ...arrayParameters(sizes, arrays, capabilities), takesArguments: wordsOf(from) };
}

/** The operand must have no prologue. */
export function copyStep(move: Move, capabilities: Capabilities): Step {
  const { batches, n, k } = extents(move);
  const spec = {
    batchRank: move.sizes.length - 3,
    source: scalarAccess(move.from, COLUMNS),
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
  const { scalars, ...parameters } = moveParameters(move, capabilities);
  return {
    program: programOf("pack", { batchRank: move.sizes.length - 3, source, panel, lanes }, buildPack),
    ...parameters,
    scalars: [outer, inner, ...scalars],
    grid: [Math.ceil(n / outer), Math.ceil(k / inner), batches],
  };
}

/** `undefined` where the pass is not a problem that the kernel can take. Its operands must be stored ones. */
export function registeredSteps(
  pass: Pass,
  registered: RegisteredKernel,
  capabilities: Capabilities,
): Step[] | undefined {
  const { box } = pass;
  const { batches, m, n, k } = extents(box);
  const bound = (array: Strided): Bound => bind(array, box.sizes, capabilities);
  const [a, b, sums] = [bound(pick(box.a.arrays, 0)), bound(pick(box.b.arrays, 0)), bound(pass.sums)];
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
  const { buffers, scalars, takesArguments, epilogue } = parametersOf(
    pass,
    [[pass.sums, "rows"]],
    capabilities,
  );
  if (!epilogue) return [alone];

  const type = productType(a.type);
  const lanes = Math.max(1, (capabilities.serialLanes ?? 1) / (type === "f64" ? 2 : 1)) as Lanes;
  const program = programOf("finish", { type, lanes, epilogue }, buildFinish);
  if (!registered.takesEpilogue) {
    const grid: Size3 = [Math.ceil(n / FINISH_COLUMNS), batches * m, 1];
    return [alone, { program, buffers, scalars, takesArguments, grid }];
  }
  const compile = (pipeline: Pipeline | undefined): Promise<Pipeline> =>
    registered.compile(problem, pipeline && { pipeline, columnsPerWorkgroup: FINISH_COLUMNS });
  return [
    {
      ...alone,
      program: { key: `${key} ${program.key}`, inner: program, compile },
      buffers: [...operands, ...buffers],
      scalars,
      takesArguments,
    },
  ];
}
