// Rebuilds an operand from its panels, so that they can be its only copy.

import { buildKernel } from "@samebit/kernel/internal";
import { elementBytes, type ElementType, type Kernel } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { elementCount, type Inverse } from "../plan.js";
import { joinsBytes, WORD_BYTES } from "./bytes.js";
import { declareBox } from "./kernels/parameters.js";
import { moveParameters, programOf } from "./launches.js";
import type { Move } from "./pass.js";
import { fitsBinding } from "./pieces.js";
import { along, extents, INNER, mainArray, storedOperand, type Strided } from "./problem.js";

interface UnpackSpec {
  readonly batchRank: number;
  readonly type: ElementType;
  readonly panel: number;
  /** So many neighbours along K lie together in a panel. */
  readonly group: number;
}

/** One workgroup for each panel. It moves stored bits and widens nothing, so a NaN keeps its payload. */
function buildUnpack({ batchRank, type, panel, group }: UnpackSpec): Kernel {
  return buildKernel({ name: "unpack", workgroupSize: 1 }, (k) => {
    const { x, z } = k.workgroupId;
    const box = declareBox(k, batchRank, () => z);
    const [from, to] = [box.array("panels", "right"), box.array("operand", "right")];
    const [panels, operand] = [k.input("panels", type), k.output("operand", type)];
    const corner = x.mul(panel);
    const width = box.n.sub(corner).min(panel);
    k.for(box.k, (inner) => {
      const line = from.base.add(corner.mul(from.columnStride)).add(inner.div(group).mul(group * panel));
      const source = line.add(inner.rem(group));
      const target = to.base.add(corner.mul(to.columnStride)).add(inner.mul(to.innerStride));
      k.for(width, (at) => {
        const bits = k.emitter.load(panels.array, source.add(at.mul(group)).value);
        k.emitter.store(operand.array, target.add(at.mul(to.columnStride)).value, bits);
      });
    });
  });
}

/** Whether it has each element at the start of its buffer once, in any order of axes. */
function isPermutation({ offset, strides }: Strided, sizes: readonly number[]): boolean {
  const axes = [...sizes.keys()]
    .filter((axis) => along(sizes, axis) > 1)
    .sort((a, b) => along(strides, a) - along(strides, b));
  const strideAt = (place: number): number =>
    elementCount(axes.slice(0, place).map((axis) => along(sizes, axis)));
  return offset === 0 && axes.every((axis, place) => along(strides, axis) === strideAt(place));
}

/** A move that joins bytes into words, with every size and stride counted in bytes. */
function inBytes({ sizes, from, to }: Move): Move {
  const first = mainArray(from);
  const strides = first.strides.with(INNER, along(first.strides, INNER) / WORD_BYTES);
  return {
    sizes: sizes.with(INNER, along(sizes, INNER) * WORD_BYTES),
    from: storedOperand({ ...first, strides }),
    to: { ...to, type: first.type, strides: to.strides.map((stride) => stride * WORD_BYTES) },
  };
}

/** Undoes a move into panels, where that loses nothing. */
export function unpacking(move: Move, capabilities: Capabilities): Inverse | undefined {
  const group = joinsBytes(move.from) ? WORD_BYTES : 1;
  const { sizes, from, to } = group > 1 ? inBytes(move) : move;
  const [source, { panel }] = [mainArray(from), to];
  if (!panel || from.prologue || source.type !== to.type) return undefined;
  if (!isPermutation(source, sizes) || !fitsBinding(source, sizes, capabilities)) return undefined;
  return {
    sizeBytes: elementCount(sizes) * elementBytes[source.type],
    plan() {
      const { batches, n } = extents({ sizes });
      const back = { sizes, from: storedOperand({ ...to, slot: 0 }), to: { ...source, slot: 1 } };
      const program = programOf(
        "unpack",
        { batchRank: sizes.length - 3, type: to.type, panel, group },
        buildUnpack,
      );
      const { buffers, scalars } = moveParameters(back, capabilities);
      return { steps: [{ program, buffers, scalars, grid: [Math.ceil(n / panel), 1, batches] }] };
    },
  };
}
