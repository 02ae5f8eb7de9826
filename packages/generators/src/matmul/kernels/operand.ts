// How a kernel reads A or B: from the operand's own buffer, or by running its prologue over the inputs' buffers.
// An operand's outer axis is the one that is not K.

import { Expr, widen, type KernelBuilder } from "@samebit/kernel/internal";
import { elementBytes, type ElementType, type Lanes } from "@samebit/kernel/ir";
import type { ElementProgram } from "../../elementwise/program.js";
import { CACHE_LINE_BYTES } from "../../elementwise/span.js";
import { pick, range } from "../../lists.js";
import type { QuantisedFormat } from "../quantised.js";
import type { BoxParameters, KnownStride, U32 } from "./parameters.js";
import { declareQuantised } from "./decode.js";
import { declarePatches, patchLine, type PatchReader, type Spacing } from "./patches.js";
import { exactPrologue, flushingPrologue, type PrologueResult } from "./prologue.js";

export interface ArrayAccess {
  readonly type: ElementType;
  readonly outer: KnownStride;
  readonly inner: KnownStride;
}

export interface Access {
  readonly type: ElementType;
  /** Vectors run along K, as neighbours in memory do. */
  readonly alongK: boolean;
  /** Unless the step is serial, vectors are aligned and never cross the end of their axis. */
  readonly lanes: Lanes;
  /** Set where it is packed in panels this wide. A line must then start at a panel's first outer index. */
  readonly panel?: number | undefined;
  /** Set where it is the patches of images. Its lines then have one lane. */
  readonly patchSpacing?: Spacing | undefined;
  /** The operand itself, or its prologue's inputs. */
  readonly arrays: readonly ArrayAccess[];
  /** The place of the array whose layout `alongK` and `lanes` describe. */
  readonly main: number;
  /** The prologue. */
  readonly program?: ElementProgram | undefined;
  /** Set where it is decoded from its arrays. */
  readonly quantised?: QuantisedFormat | undefined;
  /** Its decoder asks for panels before it needs them. */
  readonly prefetches?: boolean | undefined;
  /** The prologue may flush subnormals, since a scan finds where it could, and a repair follows. */
  readonly mayFlush?: boolean | undefined;
}

/** The main array's elements in a line of a processor's cache. */
export const lineLength = ({ arrays, main }: Access): number =>
  CACHE_LINE_BYTES / elementBytes[pick(arrays, main).type];

/** The elements at one outer index, or at a vector of them. */
export interface Line {
  /** Each array's stored bits, not yet widened, so that nothing waits for the loads. */
  fetch(inner: U32): Expr[];
  /** In the compute type. `skip` moves across a panel, so that the vectors of one step share an index. */
  load(inner: U32, skip?: number): Expr;
  /** Set where steps share their loads. `load` takes a multiple of `size`, and gives a reader of the steps from there. */
  readonly group?:
    { readonly size: number; load(inner: U32, skip?: number): (at: number) => Expr } | undefined;
}

export interface LineOptions {
  readonly lanes?: Lanes;
  readonly aligned?: boolean;
  /** The step along K that the line's own steps count from. */
  readonly start?: U32;
}

export interface OperandReader extends Access {
  readonly outerSize: U32;
  readonly patches: PatchReader | undefined;
  /** Inputs that do not change along K are loaded here, once. */
  line(outer: U32, options?: LineOptions): Line;
  /** Asks for the main array's element that lies `skip` past the given one. It may be out of range. */
  prefetch(outer: U32, inner: U32, skip: U32 | number): void;
  /** From the bits fetched for a step to those that the operand stores, or would store. */
  compute(fetched: readonly Expr[], inner: U32): PrologueResult;
}

/**
 * Declares the arrays' buffers and scalars. The function that it gives declares the prologue's arguments, which
 * must follow all the scalars that a plan knows.
 */
export function declareOperand(
  k: KernelBuilder,
  name: string,
  access: Access,
  box: BoxParameters,
  kind: "left" | "right",
): () => OperandReader {
  if (access.quantised) {
    const reader = declareQuantised(k, name, access, access.quantised, box);
    return () => reader;
  }
  const { emitter } = k;
  const { alongK, panel, program, patchSpacing } = access;
  const arrays = access.arrays.map((known, place) => {
    const label = program ? `${name}${place}` : name;
    const at = box.array(label, kind);
    const stride = (which: KnownStride, passed: U32): U32 => (which === "any" ? passed : k.u32(which));
    return {
      known,
      array: k.input(label, known.type).array,
      base: at.base,
      outerStride: stride(known.outer, kind === "left" ? at.rowStride : at.columnStride),
      innerStride: panel ? k.u32(panel) : stride(known.inner, at.innerStride),
    };
  });

  const main = pick(arrays, access.main);
  const patches = patchSpacing && declarePatches(k, main.array, main.base, patchSpacing);

  function line(
    outer: U32,
    { lanes = 1, aligned = false, start = k.u32(0) }: LineOptions,
  ): (inner: U32, skip?: number) => Expr[] {
    if (patches) {
      const read = patchLine(patches, outer);
      return (inner) => [read(start.add(inner))];
    }
    const readers = arrays.map(({ known, array, base, outerStride, innerStride }) => {
      const first = base.add(outer.mul(outerStride)).add(start.mul(innerStride));
      const load = (index: U32, width: Lanes): Expr =>
        new Expr(emitter, emitter.load(array, index.value, width, aligned));
      const [step, stride] = alongK ? [known.inner, innerStride] : [known.outer, outerStride];
      const vector = (index: U32): Expr => {
        if (panel || step === 1) return load(index, lanes);
        return step === 0
          ? load(index, 1)
          : k.vector(range(lanes).map((at) => load(index.add(stride.mul(at)), 1)));
      };
      const fixed = known.inner === 0 ? vector(first) : undefined;
      return (inner: U32, skip: number) => fixed ?? vector(first.add(inner.mul(innerStride)).add(skip));
    });
    return (inner, skip = 0) => readers.map((read) => read(inner, skip));
  }

  return () => {
    const numbers = (program?.arguments ?? []).map((type, at) => k.scalar(`${name}Argument${at}`, type));

    function compute(fetched: readonly Expr[]): PrologueResult {
      if (!program) return { bits: pick(fetched, 0), risks: [] };
      const { lanes } = pick(fetched, access.main);
      const inputs = fetched.map((bits, at) => widen(bits, pick(arrays, at).known.type).splat(lanes));
      return (access.mayFlush ? flushingPrologue : exactPrologue)(k, program, {
        inputs,
        arguments: numbers,
        lanes,
      });
    }

    return {
      ...access,
      outerSize: kind === "left" ? box.m : box.n,
      patches,
      compute,
      prefetch(outer, inner, skip) {
        const { array, base, outerStride, innerStride } = main;
        emitter.prefetch(array, base.add(outer.mul(outerStride)).add(inner.mul(innerStride)).add(skip).value);
      },
      line(outer, options = {}) {
        const fetch = line(outer, options);
        return { fetch, load: (inner, skip) => widen(compute(fetch(inner, skip)).bits, access.type) };
      },
    };
  };
}
