// The tree of divide and conquer, and the workspace in which its kernels pass values to each other.
//
// A node is a run of neighbouring columns of a band matrix. The root holds all n. Each level down halves the capacity of
// a node, rounding up, and a left child is filled before its right sibling gets any. So a level's nodes form one batch
// of matrices, which is hardly larger than what it holds.

import type { ArrayRef, KernelBuilder } from "@samebit/core";
import type { LinalgDType } from "../arguments.js";
import { ceilDiv, type Real, type U32 } from "../kernels/team.js";

/** Each has n places for a matrix, and a node owns those of its columns. */
export const REAL_FIELDS = [
  // By column: its eigenvalue or singular value, and the first and last elements of its vector.
  "value",
  "first",
  "last",
  // The node's values, rising.
  "sorted",
  // By step of the deflation: its rotation, and what its column adds to the node's first and last rows.
  "cosine",
  "sine",
  "stepFirst",
  "stepLast",
  // By term of the secular equation. Its root is the pole `origin`, moved by `offset`.
  "pole",
  "z",
  "origin",
  "offset",
  "exactZ",
  // For the whole node, in its first place.
  "unit",
  "rho",
  "reach",
  "shrink",
] as const;

export const INDEX_FIELDS = [
  // The node's columns, by rising value.
  "order",
  // By step of the deflation: the column that it finishes, and whether it leaves the left vectors alone.
  "finished",
  "isOneSided",
  // For the whole node: how many terms its secular equation has.
  "terms",
] as const;

/** The value of the column that a bidiagonal node with one row too few maps to zero. It sorts first. */
export const NULL_MARK = -1;

/** Invocations in a workgroup of the tree's kernels. */
export const TREE_LANES = 32;

/** The parameters of every kernel that works on one level. The root's `depth` is 0. */
export const levelParameters = (type: LinalgDType) =>
  ({
    reals: { output: type },
    indices: { output: "u32" },
    n: "u32",
    depth: "u32",
    isSingular: "u32",
  }) as const;

export interface Level {
  readonly reals: ArrayRef<LinalgDType>;
  readonly indices: ArrayRef<"u32">;
  readonly n: U32;
  readonly depth: U32;
}

export interface Field<Value> {
  load(at: U32 | number): Value;
  store(at: U32 | number, value: Value | number): void;
}

export interface TreeNode {
  readonly matrix: U32;
  /** Its place in its level. */
  readonly number: U32;
  readonly start: U32;
  readonly size: U32;
  /** The most columns of a node on its level, and on the next. */
  readonly capacity: U32;
  readonly half: U32;
  real(name: (typeof REAL_FIELDS)[number]): Field<Real>;
  index(name: (typeof INDEX_FIELDS)[number]): Field<U32>;
}

const capacityAt = (n: U32, depth: U32): U32 => n.sub(1).shr(depth).add(1);

export function findNode(k: KernelBuilder, { reals, indices, n, depth }: Level, number: U32): TreeNode {
  const [from, length] = [k.variable(k.u32(0)), k.variable(n)];
  k.for(depth, (above) => {
    const left = length.get().min(capacityAt(n, above.add(1)));
    const isRight = number.shr(depth.sub(above).sub(1)).and(1).eq(1);
    from.set(from.get().add(isRight.select(left, 0)));
    length.set(isRight.select(length.get().sub(left), left));
  });
  const [matrix, start] = [k.workgroupId.y, from.get()];

  function field<Value>(array: Field<Value>, names: readonly string[], name: string): Field<Value> {
    const first = matrix.mul(names.length).add(names.indexOf(name)).mul(n).add(start);
    return {
      load: (at) => array.load(first.add(at)),
      store: (at, value) => array.store(first.add(at), value),
    };
  }
  return {
    matrix,
    number,
    start,
    size: length.get(),
    capacity: capacityAt(n, depth),
    half: capacityAt(n, depth.add(1)),
    real: (name) => field(reals, REAL_FIELDS, name),
    index: (name) => field(indices, INDEX_FIELDS, name),
  };
}

/** For a kernel with an invocation for each column, in which each node of the level has whole workgroups. */
export function findColumn(k: KernelBuilder, level: Level): { node: TreeNode; column: U32 } {
  const across = ceilDiv(capacityAt(level.n, level.depth), TREE_LANES);
  const { x } = k.workgroupId;
  return { node: findNode(k, level, x.div(across)), column: x.rem(across).mul(TREE_LANES).add(k.localId.x) };
}

/** How many terms the node's secular equation has. An empty node has no place to say so. */
export function termsOf(k: KernelBuilder, node: TreeNode): U32 {
  const terms = k.variable(k.u32(0));
  k.if(node.size.gt(0), () => terms.set(node.index("terms").load(0)));
  return terms.get();
}
