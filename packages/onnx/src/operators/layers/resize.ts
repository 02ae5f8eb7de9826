import {
  cast,
  divide,
  gather,
  ones,
  reshape,
  resize,
  round,
  transpose,
  where,
  type Tensor,
} from "@samebit/core";
import { unsupported } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import { elementCount } from "../../values/value.js";
import type { Call } from "../call.js";
import { choice } from "../choice.js";
import type { Operator, Operators } from "../operator.js";
import { isFloat, type Floats } from "../types.js";
import { asType, narrowed, wideType } from "./floats.js";
import {
  aspectPolicyOf,
  coordinateOf,
  isPlain,
  resizedAxes,
  transformOf,
  type ResizedAxis,
} from "./resized-axes.js";
import { sample, type Sampler } from "./sample.js";

const modeOf = (node: Node): Sampler["mode"] =>
  choice(node, "mode", "nearest", {
    nearest: "nearest",
    linear: "linear",
    bilinear: "linear",
    cubic: "cubic",
  } as const);

const roundingOf = (node: Node): ((coordinate: number) => number) =>
  choice(node, "nearest_mode", "round_prefer_floor", {
    round_prefer_floor: (coordinate: number) => -Math.round(-coordinate),
    round_prefer_ceil: Math.round,
    floor: Math.floor,
    ceil: Math.ceil,
  });

const coefficientOf = ({ attributes }: Node): number => attributes.float("cubic_coeff_a", -0.75);

function coordinatesOf(node: Node, along: ResizedAxis): Float64Array<ArrayBuffer> {
  const transform = transformOf(node);
  return new Float64Array(along.size).map((_, at) => coordinateOf(transform, along, at));
}

function nearest(node: Node, x: Tensor, along: ResizedAxis): Tensor {
  const whole = isPlain(node) ? ((along.scale ?? 1) < 1 ? Math.ceil : Math.floor) : roundingOf(node);
  const indices = Int32Array.from(coordinatesOf(node, along), (coordinate) =>
    Math.max(0, Math.min(whole(coordinate), along.length - 1)),
  );
  return gather(x, x.runtime.tensor(indices), { axis: along.axis, outOfRange: "clamp" });
}

/** For the coordinates that core's `resize` lacks. */
function sampled(node: Node, x: Floats, along: ResizedAxis): Floats {
  const { axis, length, size } = along;
  const swap = [...x.shape.keys()].with(axis, x.shape.length - 1).with(-1, axis);
  const turned = transpose(x, swap);
  const others = turned.shape.slice(0, -1);
  const coordinates = [x.runtime.tensor(coordinatesOf(node, along), [1, 1, size], { dtype: x.dtype })];
  const excludes = node.attributes.flag("exclude_outside");
  const sampler = {
    mode: modeOf(node),
    padding: excludes ? "zeros" : "edge",
    cubicCoefficient: coefficientOf(node),
  } as const;
  const sums = sample(reshape(turned, [1, elementCount(others), length]), coordinates, sampler);
  const y = excludes
    ? divide(sums, sample(ones(x.runtime, [1, 1, length], { dtype: x.dtype }), coordinates, sampler))
    : sums;
  return transpose(reshape(y, [...others, size]), swap);
}

function filtered(node: Node, x: Floats, along: ResizedAxis): Floats {
  const [{ axis, size, scale }, mode, coordinates] = [along, modeOf(node), transformOf(node)];
  const antialias = node.attributes.flag("antialias");
  if (coordinates === "crop" || coordinates === "half-pixel-forward") return sampled(node, x, along);
  const later = x.shape.slice(axis + 1);
  return resize(x, {
    size: [size, ...later],
    scale: scale === undefined ? undefined : [scale, ...later.map(() => 1)],
    mode,
    coordinates,
    antialias,
    excludeOutside: node.attributes.flag("exclude_outside"),
    cubicCoefficient: mode === "cubic" ? coefficientOf(node) : undefined,
  });
}

/** Bytes are interpolated in f32, and then rounded and held to their range. */
function interpolated(call: Call, axes: readonly ResizedAxis[]): Tensor {
  const type = call.type(0);
  if (!isFloat(type) && type !== "u8" && type !== "i8")
    throw unsupported(`${type} can be resized only in the mode nearest`);
  const y = axes.reduce((x, along) => filtered(call.node, x, along), asType(call.tensor(0), wideType(type)));
  return isFloat(type) ? narrowed(call, y) : cast(round(y), type);
}

function extrapolated({ node, runtime }: Call, y: Tensor, along: ResizedAxis): Tensor {
  const isInside = Uint8Array.from(coordinatesOf(node, along), (coordinate) =>
    Number(coordinate >= 0 && coordinate <= along.length - 1),
  );
  if (!isInside.includes(0)) return y;
  const shape = y.shape.map((length, axis) => (axis === along.axis ? length : 1));
  const value = runtime.tensor(Float32Array.of(node.attributes.float("extrapolation_value", 0)), []);
  return where(runtime.tensor(isInside, shape, { dtype: "bool" }), y, cast(value, y.dtype));
}

function run(call: Call): Tensor {
  const [{ node }, axes] = [call, resizedAxes(call)];
  const y =
    modeOf(node) === "nearest"
      ? axes.reduce((x, along) => nearest(node, x, along), call.tensor(0))
      : interpolated(call, axes);
  return transformOf(node) === "crop" ? axes.reduce((x, along) => extrapolated(call, x, along), y) : y;
}

function refuse(node: Node): string | undefined {
  roundingOf(node);
  aspectPolicyOf(node);
  const isSampled = ["crop", "half-pixel-forward"].includes(transformOf(node));
  return modeOf(node) !== "nearest" && isSampled && node.attributes.flag("antialias")
    ? `with antialias and ${node.attributes.text("coordinate_transformation_mode")}`
    : undefined;
}

const resizing: Operator = { run, refuse, known: [1, 2, 3] };

export const resizes: Operators = { Resize: resizing, Upsample: resizing };
