import {
  add,
  arange,
  gather,
  multiply,
  pad,
  reshape,
  slice,
  squeeze,
  stack,
  transpose,
  type Tensor,
} from "@samebit/core";
import { invalidInput } from "../../errors.js";
import { elementCount, formatShape } from "../../values/value.js";
import { normaliseAxis } from "../axes.js";
import type { Call } from "../call.js";
import type { Operators } from "../operator.js";
import type { Floats } from "../types.js";
import { checkTable, positive, shapeAs } from "./checks.js";
import { narrowed, wideAt } from "./floats.js";
import { fourier, inverseFourier, mapParts, type Complex, type Signal } from "./fourier.js";

/** The last axis holds a real number, or a complex number's two parts. */
function signalOf(x: Floats): Signal {
  const parts = x.shape.at(-1);
  if (x.shape.length < 2 || (parts !== 1 && parts !== 2))
    throw invalidInput(`the signal is ${formatShape(x.shape)}, and must end in an axis of 1 or 2`);
  const part = (start: number): Floats => squeeze(slice(x, { axis: -1, start, length: 1 }), -1);
  return { real: part(0), imaginary: parts === 2 ? part(1) : undefined };
}

/** Each row is cut, or filled with zeros. */
function withLength<T extends Signal>(x: T, length: number): T {
  const missing = length - (x.real.shape[1] ?? 0);
  return mapParts(x, (part) =>
    missing > 0
      ? pad(part, [
          [0, 0],
          [0, missing],
        ])
      : slice(part, { axis: 1, end: length }),
  );
}

const oneSide = (length: number): number => Math.floor(length / 2) + 1;

/** A real signal's whole spectrum, from its first side. */
function bothSides(x: Signal, length: number): Signal {
  const { real, imaginary } = withLength(x, oneSide(length));
  const { runtime, dtype } = real;
  const places = runtime.tensor(new Int32Array(length).map((_, at) => Math.min(at, length - at)));
  const signs = runtime.tensor(
    new Float64Array(length).map((_, at) => (at === 0 ? 0 : Math.sign(length - 2 * at))),
    [length],
    { dtype },
  );
  const mirrored = (part: Floats): Floats => gather(part, places, { axis: 1, outOfRange: "clamp" });
  return { real: mirrored(real), imaginary: imaginary && multiply(mirrored(imaginary), signs) };
}

function forward(x: Signal, isOneSided: boolean): Complex {
  const [y, [, length = 0]] = [fourier(x), x.real.shape];
  return isOneSided ? withLength(y, oneSide(length)) : y;
}

function interleaved(call: Call, { real, imaginary }: Signal): Tensor {
  return narrowed(call, stack(imaginary ? [real, imaginary] : [real], -1));
}

function dft(call: Call): Tensor {
  const { attributes } = call;
  const [given, rank] = [signalOf(wideAt(call, 0)), call.shape(0).length];
  const axis = normaliseAxis(
    call.opset < 20 ? attributes.int("axis", 1) : call.has(2) ? call.number(2) : -2,
    rank,
  );
  if (axis === rank - 1)
    throw invalidInput("the last axis holds the parts of a number, and cannot be transformed");
  const swap = [...given.real.shape.keys()].with(axis, rank - 2).with(-1, axis);
  const turned = mapParts(given, (part) => transpose(part, swap));
  const [others, own = 0] = [turned.real.shape.slice(0, -1), turned.real.shape.at(-1)];
  const x = mapParts(turned, (part) => reshape(part, [elementCount(others), own]));

  const [isInverse, isOneSided] = [attributes.flag("inverse"), attributes.flag("onesided")];
  const length = positive(
    "dft_length",
    call.has(1) ? call.number(1) : isInverse && isOneSided ? 2 * (own - 1) : own,
  );
  checkTable(length);
  const y: Signal = !isInverse
    ? forward(withLength(x, length), isOneSided)
    : isOneSided
      ? { real: inverseFourier(bothSides(x, length)).real }
      : inverseFourier(withLength(x, length));
  return interleaved(
    call,
    mapParts(y, (part) => transpose(reshape(part, [...others, part.shape[1] ?? 0]), swap)),
  );
}

function stft(call: Call): Tensor {
  // PyTorch leaves out the last axis of a real signal.
  const x = wideAt(call, 0);
  if (x.shape.length !== 2) shapeAs(call, 0, ["batch", "length", "parts"]);
  const signal = x.shape.length === 2 ? { real: x } : signalOf(x);
  const [batch = 0, samples = 0] = x.shape;
  const step = Math.min(positive("frame_step", call.number(1)), samples);
  const length = positive(
    "frame_length",
    call.has(3) ? call.number(3) : call.has(2) ? elementCount(call.shape(2)) : samples,
  );
  if (call.has(2)) shapeAs(call, 2, [length]);
  if (length > samples) throw invalidInput(`a frame has ${length} samples, and the signal only ${samples}`);

  const frames = Math.floor((samples - length) / step) + 1;
  const places = add(
    reshape(multiply(arange(call.runtime, frames), step), [frames, 1]),
    arange(call.runtime, length),
  );
  const framed = mapParts(signal, (part) => {
    const lines = reshape(gather(part, places, { axis: 1, outOfRange: "clamp" }), [batch * frames, length]);
    return call.has(2) ? multiply(lines, wideAt(call, 2)) : lines;
  });
  const y = forward(framed, call.attributes.flag("onesided", true));
  return interleaved(
    call,
    mapParts(y, (part) => reshape(part, [batch, frames, part.shape[1] ?? 0])),
  );
}

export const signals: Operators = {
  DFT: { run: dft, known: [1, 2] },
  STFT: { run: stft, known: [1, 3] },
};
