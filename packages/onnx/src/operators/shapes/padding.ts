import { broadcastTo, full, pad, reshape, tril, triu, where, type PadMode, type Tensor } from "@samebit/core";
import { invalidInput } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import { pastInt32 } from "../../values/transfer.js";
import { formatShape } from "../../values/value.js";
import { checkLengths, listOf, normaliseAxes } from "../axes.js";
import type { Call } from "../call.js";
import { choice, reading } from "../choice.js";
import type { Operators } from "../operator.js";
import { commonType } from "../types.js";
import { cutTensor } from "./slices.js";

/** Before and after each axis. A negative width crops. */
type Widths = readonly (readonly [before: number, after: number])[];

function widthsAlong(
  shape: readonly number[],
  axes: readonly number[],
  ofAxis: (at: number, length: number) => Widths[number],
): Widths {
  return shape.map((length, axis) => (axes.includes(axis) ? ofAxis(axes.indexOf(axis), length) : [0, 0]));
}

/** Gives what is left, and the widths that remain to be added. */
function crop(x: Tensor, widths: Widths): [Tensor, Widths] {
  const cuts = widths.map(([before, after], axis) => {
    const count = (x.shape[axis] ?? 0) + Math.min(before, 0) + Math.min(after, 0);
    if (count < 0) throw invalidInput(`the pads crop more than axis ${axis} of ${formatShape(x.shape)} has`);
    return { axis, start: Math.max(-before, 0), count, step: 1 };
  });
  return [cutTensor(x, cuts), widths.map(([before, after]) => [Math.max(before, 0), Math.max(after, 0)])];
}

function padWithInput(call: Call, x: Tensor, widths: Widths): Tensor {
  const type = commonType(call, [0, 2]);
  const { data } = call.value(2);
  if (data?.length === 1 && pastInt32(data) === undefined)
    return pad(x, widths, { value: type === "bool" ? Boolean(data[0]) : Number(data[0]) });
  const isInside = pad(broadcastTo(full(call.runtime, [], true, { dtype: "bool" }), x.shape), widths);
  return where(isInside, pad(x, widths), reshape(call.tensor(2), []));
}

const modeOf = (node: Call | Node): PadMode =>
  choice<PadMode>(node, "mode", "constant", {
    constant: "constant",
    reflect: "reflect",
    edge: "edge",
    wrap: "wrap",
  });

function padded(call: Call): Tensor {
  const [shape, pads] = [call.shape(0), listOf(call, "pads", 1) ?? call.numbers(1)];
  const axes = call.has(3) ? normaliseAxes(call.numbers(3), shape.length) : [...shape.keys()];
  if (pads.length !== 2 * axes.length)
    throw invalidInput(`the pads ${formatShape(pads)} must be two for each of ${axes.length} axes`);
  const [x, widths] = crop(
    call.tensor(0),
    widthsAlong(shape, axes, (at) => [pads[at] ?? 0, pads[at + axes.length] ?? 0]),
  );
  if (pads.every((width) => width <= 0)) return x;
  const mode = modeOf(call);
  if (mode !== "constant") return pad(x, widths, mode);
  // Some exporters give an empty tensor for the default.
  if (call.has(2) && !call.shape(2).includes(0)) return padWithInput(call, x, widths);
  return pad(x, widths, call.attributes.has("value") ? { value: call.attributes.float("value") } : {});
}

function centred(call: Call): Tensor {
  const [shape, lengths] = [call.shape(0), checkLengths(call.numbers(1))];
  const axes = normaliseAxes(call.attributes.ints("axes", [...shape.keys()]), shape.length);
  if (lengths.length !== axes.length)
    throw invalidInput(
      `the shape ${formatShape(lengths)} must have a length for each of ${axes.length} axes`,
    );
  const widths = widthsAlong(shape, axes, (at, length) => {
    const change = (lengths[at] ?? 0) - length;
    return [Math.trunc(change / 2), change - Math.trunc(change / 2)];
  });
  return pad(...crop(call.tensor(0), widths));
}

function triangle(call: Call): Tensor {
  const x = call.tensor(0);
  const reach = Math.max(0, ...x.shape);
  const diagonal = call.has(1) ? Math.min(Math.max(call.number(1), -reach), reach) : 0;
  return (call.attributes.flag("upper", true) ? triu : tril)(x, diagonal);
}

export const padding: Operators = {
  Pad: { known: [1, 3], refuse: reading(modeOf), run: padded },
  CenterCropPad: { known: [1], run: centred },
  Trilu: { known: [1], run: triangle },
};
