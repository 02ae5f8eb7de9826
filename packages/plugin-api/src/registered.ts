// Kernels that a backend writes itself. Core weighs them beside the portable ones.

import type { ElementType } from "@samebit/kernel/ir";
import type { Pipeline } from "./launch.js";

/** The products along K are summed by `fma` in chunks of this length, and the chunks' sums added in order. */
export const MATMUL_CHUNK_LENGTH = 512;

/** Element (batch, row, column) is at `offset + batch·batchStride + row·rowStride + column·columnStride`. */
export interface MatrixLayout {
  readonly offset: number;
  readonly batchStride: number;
  readonly rowStride: number;
  readonly columnStride: number;
}

/** `C[batches, m, n] = A[m, k] · B[k, n]`. No size is zero. C is dense, and starts at element 0 of its range. */
export interface MatmulProblem {
  /** Of A and B. C is f32 for f16 and bf16, i32 for i8, u32 for u8, and otherwise the same. */
  readonly type: ElementType;
  readonly batches: number;
  readonly m: number;
  readonly n: number;
  readonly k: number;
  readonly a: MatrixLayout;
  readonly b: MatrixLayout;
}

/**
 * An IR kernel to run over C as its parts are finished. Workgroup (x, y, 0) handles row `y` of all
 * `batches · m`, from column `x · columnsPerWorkgroup`, and reads no other element of C.
 */
export interface MatmulEpilogue<P extends Pipeline = Pipeline> {
  /** Its first buffer is C. */
  readonly pipeline: P;
  readonly columnsPerWorkgroup: number;
}

export interface RegisteredKernel<P extends Pipeline = Pipeline> {
  readonly operation: "matmul";
  readonly name: string;
  /** The grants that it needs. With none, it gives the reference bits. */
  readonly grants: readonly string[];
  readonly takesEpilogue: boolean;
  accepts(problem: MatmulProblem): boolean;
  /**
   * The pipeline is launched on a grid of one, with A, B, C and then the epilogue's other buffers, and
   * with the epilogue's scalars. It is made for each problem, so making it should be cheap.
   */
  compile(problem: MatmulProblem, epilogue?: MatmulEpilogue<P>): Promise<P>;
}
