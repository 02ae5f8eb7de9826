// Operators that lay the same elements out anew.

import { broadcastTo, reshape, tile, transpose, type Tensor } from "@samebit/core";
import { invalidInput, unsupported } from "../../errors.js";
import type { Node } from "../../format/graph.js";
import { elementCount, formatShape, known } from "../../values/value.js";
import { broadcastShape, checkLengths, listOf, normaliseAxes, normaliseAxis, stridesOf } from "../axes.js";
import type { Call } from "../call.js";
import { choice, reading } from "../choice.js";
import { broadcast, reshaped, strided, transposed } from "../folding/layout.js";
import type { Operator, Operators, Results } from "../operator.js";
import { filled } from "./creation.js";

type Shape = readonly number[];

function reshaping(shapeOf: (call: Call, shape: Shape) => Shape): Operator {
  return {
    known: [1],
    run: (call) => reshape(call.tensor(0), shapeOf(call, call.shape(0))),
    fold: (call) => reshaped(call.known(0), shapeOf(call, call.shape(0))),
  };
}

function requestedShape(call: Call, shape: Shape): Shape {
  const asked = call.numbers(1);
  const copiesZeros = !call.attributes.flag("allowzero");
  const lengths = asked.map((length, axis) => (length === 0 && copiesZeros ? (shape[axis] ?? NaN) : length));
  const open = lengths.indexOf(-1);
  if (open >= 0) lengths[open] = elementCount(shape) / elementCount(lengths.with(open, 1));
  const isShape = lengths.every((length) => Number.isSafeInteger(length) && length >= 0);
  if (isShape && elementCount(lengths) === elementCount(shape)) return lengths;
  throw invalidInput(`${formatShape(shape)} cannot be reshaped to ${formatShape(asked)}`);
}

function flattenedShape(call: Call, shape: Shape): Shape {
  const given = call.attributes.int("axis", 1);
  const axis = given === shape.length ? given : normaliseAxis(given, shape.length);
  return [elementCount(shape.slice(0, axis)), elementCount(shape.slice(axis))];
}

function squeezedShape(call: Call, shape: Shape): Shape {
  const axes = normaliseAxes(listOf(call, "axes", 1) ?? [], shape.length);
  if (axes.length === 0) return shape.filter((length) => length !== 1);
  const long = axes.find((axis) => shape[axis] !== 1);
  if (long !== undefined)
    throw invalidInput(`axis ${long} of ${formatShape(shape)} does not have a length of 1`);
  return shape.filter((_, axis) => !axes.includes(axis));
}

function unsqueezedShape(call: Call, shape: Shape): Shape {
  const given = listOf(call, "axes", 1) ?? call.numbers(1);
  const axes = new Set(normaliseAxes(given, shape.length + given.length));
  const lengths = shape.values();
  return Array.from({ length: shape.length + axes.size }, (_, axis) =>
    axes.has(axis) ? 1 : (lengths.next().value ?? 0),
  );
}

function permutationOf(call: Call): number[] {
  const shape = call.shape(0);
  const axes = call.attributes.ints("perm", [...shape.keys()].reverse());
  if (axes.length !== shape.length)
    throw invalidInput(`${formatShape(axes)} is no order for the axes of ${formatShape(shape)}`);
  return normaliseAxes(axes, shape.length);
}

const expandedShape = (call: Call): Shape => broadcastShape([call.shape(0), checkLengths(call.numbers(1))]);

function repeatsOf(call: Call): Shape {
  const repeats = checkLengths(call.numbers(1));
  if (repeats.length === call.shape(0).length) return repeats;
  throw invalidInput(
    `the repeats ${formatShape(repeats)} must be one for each axis of ${formatShape(call.shape(0))}`,
  );
}

function imageOf(call: Call): [x: Tensor, n: number, c: number, h: number, w: number, block: number] {
  const [x, block] = [call.tensor(0), call.attributes.int("blocksize")];
  if (x.shape.length !== 4)
    throw invalidInput(`the input must have four axes, and is ${formatShape(x.shape)}`);
  if (block < 1) throw invalidInput(`the block size ${block} is not positive`);
  return [x, ...(x.shape as [number, number, number, number]), block];
}

const isDepthInnermost = (node: Call | Node): boolean =>
  choice(node, "mode", "DCR", { DCR: true, CRD: false });

function depthToSpace(call: Call): Tensor {
  const [x, n, c, h, w, block] = imageOf(call);
  const depth = c / (block * block);
  if (!Number.isInteger(depth))
    throw invalidInput(`${c} channels do not make blocks of ${block} by ${block}`);
  const spread = isDepthInnermost(call)
    ? x.reshape([n, block, block, depth, h, w]).transpose([0, 3, 4, 1, 5, 2])
    : x.reshape([n, depth, block, block, h, w]).transpose([0, 1, 4, 2, 5, 3]);
  return spread.reshape([n, depth, h * block, w * block]);
}

function spaceToDepth(call: Call): Tensor {
  const [x, n, c, h, w, block] = imageOf(call);
  if (h % block !== 0 || w % block !== 0)
    throw invalidInput(`an image of ${h} by ${w} does not make blocks of ${block} by ${block}`);
  const [rows, columns] = [h / block, w / block];
  return x
    .reshape([n, c, rows, block, columns, block])
    .transpose([0, 3, 5, 1, 2, 4])
    .reshape([n, c * block * block, rows, columns]);
}

function dropout(call: Call): Results {
  const isTraining = call.has(2) && call.number(2) !== 0;
  if (isTraining && (!call.has(1) || call.number(1) !== 0))
    throw unsupported("training, which drops elements at random, is not supported");
  const x = call.value(0);
  if (!call.wants(1)) return x;
  return [x, filled(call, known(call.opset < 10 ? x.type : "bool", [], [1]), x.shape)];
}

export const views: Operators = {
  Identity: { run: (call) => [call.inputs[0]], fold: (call) => call.known(0) },
  Dropout: { known: [1, 2], run: dropout },
  Reshape: reshaping(requestedShape),
  Flatten: reshaping(flattenedShape),
  Squeeze: reshaping(squeezedShape),
  Unsqueeze: reshaping(unsqueezedShape),
  Transpose: {
    run: (call) => transpose(call.tensor(0), permutationOf(call)),
    fold: (call) => transposed(call.known(0), permutationOf(call)),
  },
  Expand: {
    known: [1],
    grows: true,
    run: (call) => broadcastTo(call.tensor(0), expandedShape(call)),
    fold: (call) => broadcast(call.known(0), expandedShape(call)),
  },
  Tile: {
    known: [1],
    grows: true,
    run: (call) => tile(call.tensor(0), repeatsOf(call)),
    fold(call) {
      const [x, repeats] = [call.known(0), repeatsOf(call)];
      const pairs = x.shape.map((length, axis) => [repeats[axis] ?? 0, length]);
      const copies = strided(
        x,
        pairs.flat(),
        stridesOf(x.shape).flatMap((stride) => [0, stride]),
      );
      return reshaped(copies, pairs.map(elementCount));
    },
  },
  DepthToSpace: { refuse: reading(isDepthInnermost), run: depthToSpace },
  SpaceToDepth: { run: spaceToDepth },
};
