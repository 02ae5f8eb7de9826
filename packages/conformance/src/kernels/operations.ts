// Runs each operation against its meaning in the table. A driver may take a second over any compile, so
// one kernel, a sheet, holds many forms: each has a plane for every operand and one for its result.

import { buildKernel, type Expr } from "@samebit/kernel/internal";
import { isFloat, operations, widenF16, type Kernel, type Lanes, type ScalarType } from "@samebit/kernel/ir";
import { once, Unsupported, type Check } from "../check.js";
import { times } from "../random.js";
import type { Run, Subject } from "../subject.js";
import { arrayTypes, EPSILON, LEAST_NORMAL, show, type Elements } from "../values.js";
import {
  COMPOSITES,
  fewRowsOf,
  formName,
  forms,
  FUNCTIONS,
  operandTypes,
  ROW_COUNT,
  rowsOf,
  usesF64,
} from "./forms.js";
import type { Form, Row } from "./forms.js";

interface Sheet extends Pick<Run, "math" | "subnormals"> {
  /** Ends the name of each of its checks. */
  readonly label: string;
  readonly lanes: Lanes;
  readonly forms: readonly Form[];
  /** The operands are written in the kernel, so the driver's compiler may compute the results itself. */
  readonly constant?: true;
}

/** The buffer of a type, and where a plane starts in it. */
interface Plane {
  readonly stored: Exclude<ScalarType, "bool">;
  readonly start: number;
}

interface Cell {
  readonly form: Form;
  readonly rows: readonly Row[];
  readonly operands: readonly Plane[];
  readonly result: Plane;
}

/** PoCL's cost is mostly by the kernel, while lavapipe's grows faster than a kernel's length. */
const FORMS_PER_KERNEL = { serial: 128, parallel: 12 };
const FUNCTION_ULPS = 4;
/** Wide enough for any hardware's approximation, and it still tells one function from another. */
const FAST_TOLERANCE = 2 ** -9;

/** Forms share the operand planes that are equal, since a load costs a compiler far more than an operation. */
function layOut(sheet: Sheet): { cells: Cell[]; arrays: Map<Plane["stored"], Elements> } {
  const contents = new Map<Plane["stored"], number[]>();
  function reserve(type: ScalarType, values: readonly number[]): Plane {
    const stored = type === "bool" ? "u32" : type;
    const elements = contents.get(stored) ?? [];
    contents.set(stored, elements);
    return { stored, start: elements.push(...values) - values.length };
  }
  const shared: { type: ScalarType; values: readonly number[]; plane: Plane }[] = [];
  function operandPlane(type: ScalarType, values: readonly number[]): Plane {
    const same = shared.find(
      (old) => old.type === type && old.values.every((value, at) => Object.is(value, values[at])),
    );
    const plane = same?.plane ?? reserve(type, values);
    if (!same) shared.push({ type, values, plane });
    return plane;
  }
  const cells = sheet.forms.map((form) => {
    const rows = sheet.constant ? fewRowsOf(form) : rowsOf(form);
    // No operation gives 99 throughout, so a result that was never stored shows.
    const unwritten = rows.map(() => 99);
    const operands = operandTypes(form).map((type, at) =>
      operandPlane(
        type,
        rows.map((row) => row[at] ?? 0),
      ),
    );
    return { form, rows, operands, result: reserve(form.result, unwritten) };
  });
  return {
    cells,
    arrays: new Map([...contents].map(([type, values]) => [type, new arrayTypes[type](values)])),
  };
}

function resultOf(
  form: Form,
  operands: readonly (Expr | undefined)[],
  { stored }: Plane,
): Expr<Plane["stored"]> {
  const [a, ...others] = operands as [Expr, Expr, Expr];
  const value =
    form.operation === "select" ? a.select(...others) : a.apply(form.operation, others, form.result);
  return value.cast(stored);
}

function constantKernel(cells: readonly Cell[], types: Plane["stored"][]): Kernel {
  return buildKernel({ name: "operations on constants", workgroupSize: 1 }, (k) => {
    const buffers = new Map(types.map((type) => [type, k.output(type, type)]));
    for (const { form, rows, result } of cells) {
      for (const [at, row] of rows.entries()) {
        const operands = operandTypes(form).map((type, place) => k.constant(type, row[place] ?? 0));
        buffers.get(result.stored)?.store(result.start + at, resultOf(form, operands, result));
      }
    }
  });
}

function sheetKernel(
  cells: readonly Cell[],
  types: Plane["stored"][],
  lanes: Lanes,
  workgroupSize: number,
): Kernel {
  return buildKernel({ name: "operations", workgroupSize }, (k) => {
    const buffers = new Map(types.map((type) => [type, k.output(type, type)]));
    const first = k.globalId.x.mul(lanes);
    const planes = new Set(cells.flatMap(({ operands }) => operands));
    const loaded = new Map(
      [...planes].map((plane) => [
        plane,
        buffers.get(plane.stored)?.load(first.add(plane.start), { lanes, aligned: true }),
      ]),
    );
    for (const { form, operands, result } of cells) {
      const values = operands.map((plane, at) =>
        operandTypes(form)[at] === "bool" ? loaded.get(plane)?.ne(0) : loaded.get(plane),
      );
      buffers
        .get(result.stored)
        ?.store(first.add(result.start), resultOf(form, values, result), { aligned: true });
    }
  });
}

/** Whether a device that flushes subnormals may get the row wrong. */
function mayFlush({ arithmetic }: Subject, form: Form, row: Row, expected: number): boolean {
  if (["bitcast", "lowWord", "highWord", "fromWords", "select"].includes(form.operation)) return false;
  const flushed = (type: ScalarType, value: number): boolean =>
    isFloat(type) &&
    (type === "f32" ? !arithmetic.subnormals : arithmetic.flushesF64 === true) &&
    value !== 0 &&
    Math.abs(value) <= LEAST_NORMAL[type];
  return flushed(form.result, expected) || operandTypes(form).some((type, at) => flushed(type, row[at] ?? 0));
}

function agrees(
  { operation, result }: Form,
  sheet: Sheet,
  row: Row,
  actual: number,
  expected: number,
): boolean {
  if (Object.is(actual, expected)) return true;
  const error = Math.abs(actual - expected);
  if (sheet.math === "fast") {
    const moderate = [...row.slice(0, operations[operation].arity), expected].every(
      (value) => Math.abs(value) > 2 ** -10 && Math.abs(value) < Math.PI,
    );
    return !moderate || error <= FAST_TOLERANCE * Math.max(1, Math.abs(expected));
  }
  if (operation === "narrowF16") return actual < 0x10000 && Object.is(widenF16(actual), widenF16(expected));
  if (!FUNCTIONS.includes(operation) || !isFloat(result) || !Number.isFinite(expected) || error === 0)
    return false;
  return error <= FUNCTION_ULPS * EPSILON[result] * Math.max(Math.abs(expected), LEAST_NORMAL[result]);
}

function sheetChecks(subject: Subject, sheet: Sheet): Check[] {
  const runs = (form: Form): boolean => subject.capabilities.f64 || !usesF64(form);
  const computed = once(async () => {
    const { cells, arrays } = layOut({ ...sheet, forms: sheet.forms.filter(runs) });
    const size = subject.workgroupSize(
      subject.capabilities.serialLanes ? 1 : Math.min(16, 256 / sheet.lanes),
    );
    const types = [...arrays.keys()];
    const kernel = sheet.constant
      ? constantKernel(cells, types)
      : sheetKernel(cells, types, sheet.lanes, size);
    await subject.run(kernel, {
      ...sheet,
      arrays: [...arrays.values()],
      grid: [sheet.constant ? 1 : ROW_COUNT / sheet.lanes / size, 1, 1],
    });
    return { cells, arrays };
  });

  return sheet.forms.map((form) => ({
    name: `${formName(form)}${sheet.label}`,
    async run() {
      if (!runs(form)) throw new Unsupported("the device has no f64");
      const { cells, arrays } = await computed();
      const { arity, meaning } = operations[form.operation];
      const answer = meaning(form);
      for (const { rows, result } of cells.filter((cell) => cell.form === form)) {
        for (const [at, row] of rows.entries()) {
          const [actual = NaN, expected] = [arrays.get(result.stored)?.[result.start + at], answer(...row)];
          if (agrees(form, sheet, row, actual, expected)) continue;
          if (sheet.subnormals === "device" && mayFlush(subject, form, row, expected)) continue;
          const operands = row.slice(0, arity).map(show).join(", ");
          throw new Error(`${form.operation}(${operands}) gave ${show(actual)}, not ${show(expected)}`);
        }
      }
    },
  }));
}

export function operationChecks(subject: Subject): Check[] {
  const { capabilities, flushes } = subject;
  const exact = forms.filter(({ operation }) => ![...FUNCTIONS, ...COMPOSITES].includes(operation));
  const widths = new Set([4, capabilities.limits.maxVectorLanes] as const);
  const isFast = (form: Form): boolean =>
    !usesF64(form) && capabilities.fastOperations.some((name) => name === form.operation);
  // The builder itself computes an integer operation of constants, and a selection by one.
  const reachesDriver = ({ operation, operand, result }: Form): boolean =>
    operation !== "select" && (isFloat(operand) || isFloat(result));
  const sheets: Sheet[] = [
    { label: "", lanes: 1, forms: forms.filter(({ operation }) => !COMPOSITES.includes(operation)) },
    ...[...widths].map((lanes) => ({ label: `, ${lanes} lanes`, lanes, forms: exact })),
    { label: ", on constants", lanes: 1, constant: true, forms: exact.filter(reachesDriver) },
    { label: ", fast math", lanes: 4, math: "fast", forms: forms.filter(isFast) },
    {
      label: ", fast math on constants",
      lanes: 1,
      math: "fast",
      constant: true,
      forms: forms.filter(isFast),
    },
    {
      label: ", the device's own subnormals",
      lanes: 1,
      subnormals: "device",
      forms: flushes ? exact.filter(({ operand }) => isFloat(operand)) : [],
    },
  ];
  const length = capabilities.serialLanes ? FORMS_PER_KERNEL.serial : FORMS_PER_KERNEL.parallel;
  return sheets.flatMap((sheet) =>
    times(Math.ceil(sheet.forms.length / length), (at) =>
      sheetChecks(subject, { ...sheet, forms: sheet.forms.slice(at * length, (at + 1) * length) }),
    ).flat(),
  );
}
