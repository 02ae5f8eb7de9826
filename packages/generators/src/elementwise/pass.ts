// The addressing of an element job, for any kernel that visits its elements. The job's last axis is the
// column, and all the others together are the row. Sizes, strides and offsets are run-time scalars; only
// their pattern is in the key.

import type { ArrayRef, Expr, KernelBuilder } from "@samebit/kernel/internal";
import { elementBytes, type ElementType, type Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { pick, range } from "../lists.js";
import { bindView, type Binding, type View } from "../plan.js";
import { mergeAxes, positionsOf, type ElementJob, type SlotView } from "./job.js";
import { positionsFrom } from "./span.js";

interface VectorOptions {
  /** It needs `alignedLanes`, and a column that the lanes divide. */
  readonly aligned?: boolean | undefined;
  /** Only the lanes below it hold elements. It needs `contiguousTypes`. */
  readonly count?: Expr<"u32"> | undefined;
}

/** Runs the program on `lanes` elements from `column`. It does not load the inputs that are `held`. */
type RunColumns = (
  column: Expr<"u32">,
  lanes: Lanes,
  options?: VectorOptions,
  held?: ReadonlyMap<number, Expr>,
) => void;

/** Loads the vector that starts `skipped` elements of memory past an input's element in this row. */
type LoadFrom = (input: number, column: Expr<"u32">, skipped: Expr<"u32">, lanes: Lanes) => Expr;

export interface ElementPass {
  readonly key: string;
  /** The buffers that `declare` adds, in order. */
  readonly buffers: readonly Binding[];
  /** The scalars that `declare` adds. The program's arguments follow them, so call it after the kernel's own. */
  readonly scalars: readonly number[];
  /** Whether vectors of that many lanes tile each row, and are aligned in every operand. It is not in the key. */
  alignedLanes(lanes: Lanes): boolean;
  /** The types that it loads and stores as vectors, where it takes no vector element by element. */
  readonly contiguousTypes: readonly ElementType[] | undefined;
  /** `own` is the kernel's array for the binding that it shares with the pass. */
  declare(k: KernelBuilder, own?: ArrayRef): (row: Expr<"u32">) => RunColumns;
}

/** The pass of an element job, whose inputs a kernel may also load by itself. */
export interface JobPass extends ElementPass {
  declare(
    k: KernelBuilder,
    own?: ArrayRef,
  ): (row: Expr<"u32">) => RunColumns & { readonly loadFrom: LoadFrom };
}

type Step = "same" | "next" | "strided";

function stepOf({ strides }: View): Step {
  const stride = strides.at(-1);
  return stride === 0 ? "same" : stride === 1 ? "next" : "strided";
}

function cover(a: Binding, b: Binding): Binding {
  const offsetBytes = Math.min(a.offsetBytes, b.offsetBytes);
  const end = Math.max(a.offsetBytes + a.sizeBytes, b.offsetBytes + b.sizeBytes);
  return { slot: a.slot, offsetBytes, sizeBytes: end - offsetBytes };
}

/** Declares a view's scalars, and gives the index of its element at a row's coordinates and a column. */
function declareAddress(
  k: KernelBuilder,
  view: View,
): (row: readonly Expr<"u32">[]) => (column: Expr<"u32">) => Expr<"u32"> {
  const offset = k.scalar("offset", "u32");
  const strides = view.strides.slice(0, -1).map((stride) => (stride === 0 ? 0 : k.scalar("stride", "u32")));
  const step = { same: () => 0, next: () => 1, strided: () => k.scalar("step", "u32") }[stepOf(view)]();
  return (row) => {
    const start = row.reduce((sum, coordinate, axis) => sum.add(coordinate.mul(strides[axis] ?? 0)), offset);
    return (column) => start.add(column.mul(step));
  };
}

function addressWords(view: View): number[] {
  const step = stepOf(view) === "strided" ? view.strides.slice(-1) : [];
  return [view.offset, ...view.strides.slice(0, -1).filter((stride) => stride !== 0), ...step];
}

function addressKey(view: View): string {
  return (
    view.strides
      .slice(0, -1)
      .map((stride) => (stride === 0 ? "0" : "s"))
      .join("") + stepOf(view)
  );
}

/** With `own`, the operands in that slot are reached through a binding that the kernel already has. */
export function createElementPass(whole: ElementJob, capabilities: Capabilities, own?: Binding): JobPass {
  const job = mergeAxes(whole, { keepLast: true });
  const { program, shape } = job;
  const arrays = new Map<number, { binding: Binding; type: ElementType }>();
  for (const { slot, view } of [...job.inputs, ...job.outputs]) {
    const { binding } = bindView(slot, view, capabilities);
    const covering = slot === own?.slot ? own : cover(arrays.get(slot)?.binding ?? binding, binding);
    arrays.set(slot, { binding: covering, type: view.type });
  }
  const rebase = ({ slot, view }: SlotView): SlotView => {
    const skipped = (arrays.get(slot)?.binding.offsetBytes ?? 0) / elementBytes[view.type];
    return { slot, view: { ...view, offset: view.offset - skipped } };
  };
  const [inputs, outputs] = [job.inputs.map(rebase), job.outputs.map(rebase)];
  const operands = [...inputs, ...outputs];
  const views = [...operands.map(({ view }) => view), ...(program.usesIndex ? [positionsOf(job)] : [])];
  const added = [...arrays.values()].filter(({ binding }) => binding !== own);
  const places = operands.map(({ slot }) => added.findIndex(({ binding }) => binding.slot === slot));
  const innerRowSizes = shape.slice(1, -1);
  const vectors = [...inputs.filter(({ view }) => stepOf(view) !== "same"), ...outputs].map(
    ({ view }) => view,
  );

  return {
    key: `${program.key}@${places.join()}@${views.map(addressKey).join()}`,
    buffers: added.map(({ binding }) => binding),
    scalars: [...innerRowSizes, ...views.flatMap(addressWords)],
    alignedLanes: (lanes) =>
      (shape.at(-1) ?? 1) % lanes === 0 &&
      operands.every(
        ({ view }) => stepOf(view) !== "next" || addressWords(view).every((word) => word % lanes === 0),
      ),
    contiguousTypes: vectors.every((view) => stepOf(view) === "next")
      ? vectors.map(({ type }) => type)
      : undefined,

    declare(k, ownArray) {
      const declared = added.map(({ binding, type }, at) =>
        outputs.some(({ slot }) => slot === binding.slot)
          ? k.output(`out${at}`, type)
          : k.input(`in${at}`, type),
      );
      const arrayOf = (operand: number): ArrayRef =>
        declared[places[operand] ?? -1] ??
        ownArray ??
        k.emitter.fail("the pass needs the kernel's own array");
      const sizes = innerRowSizes.map(() => k.scalar("size", "u32"));
      const addresses = views.map((view) => declareAddress(k, view));
      const numbers = program.arguments.map((type) => k.scalar("argument", type));

      return (row) => {
        let rest = row;
        const inner = sizes.toReversed().map((size) => {
          const quotient = rest.apply("quotient", [size]);
          const coordinate = rest.sub(quotient.mul(size));
          rest = quotient;
          return coordinate;
        });
        const coordinates = shape.length > 1 ? [rest, ...inner.reverse()] : [];
        const indexers = addresses.map((address) => address(coordinates));

        const loadFrom: LoadFrom = (input, column, skipped, lanes) =>
          arrayOf(input).load(pick(indexers, input)(column).add(skipped), { lanes });

        const run: RunColumns = (column, lanes, options = {}, held) => {
          const index = (operand: number, lane = 0): Expr<"u32"> =>
            indexers[operand]?.(column.add(lane)) ?? k.u32(0);
          const loaded = inputs.map(({ view }, operand) => {
            const [array, given] = [arrayOf(operand), held?.get(operand)];
            if (given) return given;
            if (stepOf(view) === "next") return array.load(index(operand), { lanes, ...options });
            if (stepOf(view) === "same") return array.load(index(operand)).splat(lanes);
            return k.vector(range(lanes).map((lane) => array.load(index(operand, lane))));
          });
          const positions =
            stepOf(positionsOf(job)) === "next"
              ? positionsFrom(k, index(operands.length), lanes)
              : k.vector(range(lanes).map((lane) => index(operands.length, lane)));
          const results = program.emit(k, { inputs: loaded, arguments: numbers, index: positions });
          for (const [at, { view }] of outputs.entries()) {
            const operand = inputs.length + at;
            const result = results[at]?.splat(lanes) ?? k.emitter.fail("the program gave too few outputs");
            if (stepOf(view) === "next") arrayOf(operand).store(index(operand), result, options);
            else
              for (const lane of range(lanes))
                arrayOf(operand).store(index(operand, lane), result.lane(lane));
          }
        };
        return Object.assign(run, { loadFrom });
      };
    },
  };
}
