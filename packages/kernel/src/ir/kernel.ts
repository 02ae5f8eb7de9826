// The kernel IR: plain data. Values are assigned once, and are visible to the end of the block that
// defines them. Variables, fragments and arrays belong to the whole kernel. Ids are unique in a kernel
// across all four, so a backend can name everything by id, and no user's text need reach a compiler.

import type { Operation } from "./operations.js";
import type { ElementType, Size3, ValueType } from "./types.js";

export interface Value {
  readonly id: number;
  readonly type: ValueType;
}

/** Private to an invocation, and always set before it is read. */
export interface Variable {
  readonly id: number;
  readonly type: ValueType;
}

interface ArrayBase {
  readonly id: number;
  /** Any text. It is for messages, and for binding arguments by name. */
  readonly name: string;
  readonly element: ElementType;
}

/** Its binding number is its place in `Kernel.buffers`. A writable buffer may be read too. */
export interface BufferArray extends ArrayBase {
  readonly space: "buffer";
  readonly writable: boolean;
}

/** Shared by a workgroup, and undefined until written. */
export interface WorkgroupArray extends ArrayBase {
  readonly space: "workgroup";
  readonly length: number;
}

export type KernelArray = BufferArray | WorkgroupArray;

/** One 32-bit word of a launch's scalars. */
export interface ScalarWord {
  readonly name: string;
  readonly type: "f32" | "i32" | "u32";
}

/** `accumulator[m,n] += a[m,k] · b[k,n]`, as one step of a matrix unit. */
export interface MatrixShape {
  readonly m: number;
  readonly n: number;
  readonly k: number;
  readonly operand: "f16" | "bf16" | "i8";
  readonly accumulator: "f32" | "i32";
}

/** A matrix held by a whole subgroup. All its invocations run a fragment instruction together, with equal operands. */
export interface Fragment {
  readonly id: number;
  readonly use: "a" | "b" | "accumulator";
  readonly shape: MatrixShape;
}

/** Each is a u32. Invocations are numbered x first; `subgroupId` needs `Kernel.subgroupSize`. */
export type Builtin = `localId.${Axis}` | `workgroupId.${Axis}` | "subgroupId";
export type Axis = "x" | "y" | "z";

export type AtomicOperation = "add" | "min" | "max" | "and" | "or" | "xor" | "exchange";

/** `index` is a u32 that counts elements. Out of range it is undefined; core guards users' kernels. */
interface Access {
  readonly array: KernelArray;
  readonly index: Value;
  /** The `file:line:column` that wrote it, in users' kernels. */
  readonly site?: string | undefined;
}

/** A vector covers consecutive elements. `aligned` promises that `index` is a multiple of its lanes. */
interface VectorAccess extends Access {
  readonly aligned: boolean;
  /**
   * A u32 that masks the access: only lanes below it are touched or need be in range, and the others load zero.
   * A backend sees it only on two or more lanes, and only for the element types in its `maskedAccess`.
   */
  readonly count?: Value | undefined;
}

/** Element (r, c) is at `index + r·stride + c`, or `index + c·stride + r`. Both are multiples of 16 bytes. */
interface FragmentAccess extends Access {
  readonly fragment: Fragment;
  readonly stride: Value;
  readonly columnMajor: boolean;
}

interface Instructions {
  /** Every lane is `value`, which is exact in the type, and may be NaN, infinite or −0. A bool is 0 or 1. */
  constant: { readonly result: Value; readonly value: number };
  /** Lane by lane; operands and result have equal lanes. */
  operation: {
    readonly result: Value;
    readonly operation: Operation;
    readonly operands: readonly Value[];
    /**
     * For lowering, on a device that flushes subnormals; backends ignore it. True keeps them even under
     * `subnormals: "device"`. False says that flushing changes no result, so they need never be kept.
     */
    readonly keepSubnormals?: boolean | undefined;
  };
  builtin: { readonly result: Value; readonly builtin: Builtin };
  scalar: { readonly result: Value; readonly word: number };
  get: { readonly result: Value; readonly variable: Variable };
  set: { readonly variable: Variable; readonly value: Value };
  lane: { readonly result: Value; readonly vector: Value; readonly lane: number };
  /** One scalar for each lane. */
  vector: { readonly result: Value; readonly lanes: readonly Value[] };
  /** The result has the array's `carrierType`. Narrow elements are zero-extended. */
  load: VectorAccess & { readonly result: Value };
  /** Of a narrow element only the low bits are stored. */
  store: VectorAccess & { readonly value: Value };
  /** Says that the element will soon be used. It changes no result, and may be out of range. See `Capabilities.prefetches`. */
  prefetch: Access;
  /** Relaxed, on an i32 or u32 array. The result is the element's earlier value. */
  atomic: Access & { readonly result: Value; readonly operation: AtomicOperation; readonly value: Value };
  if: { readonly condition: Value; readonly then: Block; readonly otherwise: Block };
  /** `for (index = start; index < end; index += step)`, all u32. `index + step` does not wrap. */
  for: {
    readonly index: Value;
    readonly start: Value;
    readonly end: Value;
    readonly step: Value;
    readonly body: Block;
  };
  /** Leaves the innermost loop. It is the last instruction of its block. */
  break: object;
  /** The whole workgroup meets here. It orders workgroup arrays, and with `buffers` its buffer accesses too. */
  barrier: { readonly buffers: boolean; readonly site?: string | undefined };
  /** Zeroes an accumulator. */
  fragmentClear: { readonly fragment: Fragment; readonly site?: string | undefined };
  fragmentLoad: FragmentAccess;
  fragmentStore: FragmentAccess;
  fragmentMultiplyAdd: {
    readonly accumulator: Fragment;
    readonly a: Fragment;
    readonly b: Fragment;
    readonly site?: string | undefined;
  };
}

export type InstructionKind = keyof Instructions;

export type Instruction<K extends InstructionKind = InstructionKind> = {
  [Kind in K]: { readonly kind: Kind } & Instructions[Kind];
}[K];

export type Block = readonly Instruction[];

export interface Kernel {
  /** Any text. It is for messages and policy, and must never be pasted into source. */
  readonly name: string;
  readonly workgroupSize: Size3;
  /** Set where the kernel uses subgroups: they must be full, and of this size. */
  readonly subgroupSize?: number | undefined;
  readonly buffers: readonly BufferArray[];
  readonly workgroupArrays: readonly WorkgroupArray[];
  readonly scalars: readonly ScalarWord[];
  readonly body: Block;
}
