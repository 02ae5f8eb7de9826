// Seeded models of one node, in the opsets and with the attributes that ONNX's own tests leave out.

import { createHash } from "node:crypto";
import { float, host } from "./build.js";
import { countOf, dice, ints, reals, scalar } from "./dice.js";
import { runSingle } from "./single-node.js";

/** Every case has a batch of two. */
const images = (roll, channels, rank, least = 5) =>
  roll.floats([2, channels, ...roll.list(rank, least, least + 3)]);

/** onnxruntime takes `auto_pad` only without dilations, and pads a pool by less than its window. */
function windowed(roll, rank, { dilates = true } = {}) {
  const auto_pad = roll.oneOf(undefined, undefined, undefined, "VALID", "SAME_UPPER", "SAME_LOWER");
  return {
    auto_pad,
    kernel_shape: roll.list(rank, 2, 3),
    strides: roll.oneOf(undefined, roll.list(rank, 1, 2)),
    dilations: dilates && !auto_pad ? roll.list(rank, 1, 2) : undefined,
    pads: auto_pad ? undefined : roll.list(2 * rank, 0, 1),
  };
}

const pool = (opsets, dilatesFrom, ceilsFrom, own) => (roll) => {
  const [rank, opset] = [roll.between(1, 3), roll.oneOf(...opsets)];
  const ceil_mode = opset >= ceilsFrom ? roll.between(0, 1) : undefined;
  const attributes = { ...windowed(roll, rank, { dilates: opset >= dilatesFrom }), ceil_mode, ...own(roll) };
  return { opset, inputs: [images(roll, 3, rank)], attributes };
};

const globalPool =
  (own = () => ({})) =>
  (roll) => ({ opset: 11, inputs: [images(roll, 3, roll.between(1, 3), 1)], attributes: own(roll) });

function lineNorm(roll, opset, count) {
  const x = images(roll, 3, 2);
  const axis = roll.between(-3, 3);
  const shape = roll.oneOf(x.shape.slice(axis), x.shape.slice(-1));
  const inputs = [x, ...Array.from({ length: count }, () => roll.floats(shape))];
  return { opset, inputs, attributes: { axis: axis || 1, epsilon: roll.oneOf(undefined, 0.25) } };
}

function loss(roll) {
  const lengths = roll.list(roll.between(0, 2), 1, 4);
  const ignore_index = roll.oneOf(undefined, -100, 2);
  const targets = roll.whole(roll.oneOf("i64", "i32"), [2, ...lengths], 0, 4);
  if (ignore_index === 2) targets.data[0] = targets.type === "i64" ? 0n : 0;
  if (ignore_index) targets.data[1] = targets.type === "i64" ? BigInt(ignore_index) : ignore_index;
  const inputs = [roll.floats([2, 5, ...lengths]), targets, roll.oneOf(undefined, roll.floats([5], 0.5, 2))];
  return { opset: 13, inputs, attributes: { ignore_index, reduction: roll.oneOf("none", "sum", undefined) } };
}

function resize(roll) {
  const [opset, mode] = [roll.oneOf(11, 13, 18, 19), roll.oneOf("nearest", "linear", "cubic")];
  const transform = roll.oneOf(
    ...["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric", "tf_crop_and_resize"],
    ...(opset === 19 ? ["half_pixel_symmetric"] : opset === 11 ? ["tf_half_pixel_for_nn"] : []),
  );
  const isCrop = transform === "tf_crop_and_resize";
  const axes = opset >= 18 ? roll.oneOf(undefined, [2, 3], [3, 2]) : undefined;
  const lead = (...values) => (axes ? [] : values);
  // From opset 19 the standard aligns corners to a fractional size, and onnxruntime does not.
  const isAligned = opset === 19 && (isCrop || transform === "align_corners");
  const scale = () => roll.oneOf(0.4, 0.7, transform === "half_pixel_symmetric" ? 0.3 : 1 / 3, 1.5, 2, 2.7);
  const scales = isAligned ? undefined : roll.oneOf(undefined, reals(...lead(1, 1), scale(), scale()));
  // onnxruntime does not crop an axis whose length stays.
  const sizes = scales ? undefined : ints(...lead(2, 2), roll.oneOf(1, 4, 5, 23), roll.oneOf(3, 17, 13, 20));
  const [starts, ends] = [roll.floats([2], -0.2, 0.4).data, roll.floats([2], 0.6, 1.2).data];
  const absent = opset === 11 ? reals() : undefined;
  const attributes = {
    mode,
    axes,
    coordinate_transformation_mode: transform,
    nearest_mode: roll.oneOf(undefined, "round_prefer_ceil", "floor", "ceil"),
    exclude_outside: mode === "cubic" ? roll.between(0, 1) : undefined,
    cubic_coeff_a: roll.oneOf(undefined, -0.5),
    extrapolation_value: roll.oneOf(undefined, 2.5),
    antialias:
      opset >= 18 && mode !== "nearest" && transform.includes("half") ? roll.between(0, 1) : undefined,
    keep_aspect_ratio_policy:
      axes && sizes && !isAligned && !isCrop ? roll.oneOf(undefined, "not_larger", "not_smaller") : undefined,
  };
  const roi = isCrop ? reals(...lead(0, 0), ...starts, ...lead(1, 1), ...ends) : absent;
  return { opset, attributes, inputs: [images(roll, 2, 2, 7), roi, scales ?? absent, sizes] };
}

function boxes(roll, count) {
  const { data, ...type } = roll.floats([count, 4], 0, 14);
  return { ...type, data: data.map((value, at) => value - 4 + (at % 4 < 2 ? 0 : data[at - 2] + 4)) };
}

const cosineWindow = (roll) => ({
  inputs: [scalar("i64", roll.between(2, 400))],
  attributes: { periodic: roll.between(0, 1) },
});

export const CASES = {
  MatMul(roll) {
    const [type, depth] = [roll.oneOf("f32", "f64", "i32", "i64"), roll.between(1, 9)];
    const shapes = [
      [2, ...roll.list(roll.between(1, 2), 2, 2), depth],
      roll.oneOf([depth], [depth, 3], [2, depth, 3]),
    ];
    return { opset: 9, inputs: shapes.map((shape) => roll.whole(type, shape, -9, 9)) };
  },
  Gemm(roll) {
    const [transA, transB, opset] = [...roll.list(2, 0, 1), roll.oneOf(7, 13)];
    const c = roll.oneOf([], [4], [3, 1], [3, 4], ...(opset > 7 ? [undefined] : []));
    const inputs = [transA ? [5, 3] : [3, 5], transB ? [4, 5] : [5, 4], c].map(
      (shape) => shape && roll.floats(shape),
    );
    return {
      opset,
      inputs,
      attributes: {
        transA,
        transB,
        alpha: roll.oneOf(undefined, -0.5),
        beta: roll.oneOf(undefined, float(0), 1.5),
      },
    };
  },
  Einsum(roll) {
    const equation = roll.oneOf("bij, bjk -> bik", "...ij,...kj", "bIj,bIj->b", "bii,bij->jb");
    const type = roll.oneOf("f32", "i64");
    return { inputs: [0, 1].map(() => roll.whole(type, [2, 3, 3], -9, 9)), attributes: { equation } };
  },
  Det: (roll) => ({ inputs: [roll.floats([2, ...Array(2).fill(roll.between(1, 5))])] }),
  Conv(roll) {
    const [rank, group] = [roll.between(1, 4), roll.between(1, 2)];
    const attributes = { ...windowed(roll, rank), group };
    const weights = roll.floats([3 * group, 2, ...attributes.kernel_shape]);
    return {
      opset: roll.oneOf(7, 22),
      attributes,
      inputs: [images(roll, 2 * group, rank), weights, roll.oneOf(undefined, roll.floats([3 * group]))],
    };
  },
  ConvTranspose(roll) {
    const [rank, group] = [roll.between(1, 3), roll.between(1, 2)];
    const [window, x] = [windowed(roll, rank), images(roll, 2 * group, rank, 3)];
    const strides = window.strides ?? Array(rank).fill(1);
    const output_padding = roll.oneOf(
      undefined,
      strides.map((stride) => roll.between(0, stride - 1)),
    );
    const output_shape = roll.oneOf(
      undefined,
      undefined,
      strides.map((stride, axis) => x.shape[axis + 2] * stride - roll.between(0, 1)),
    );
    const inputs = [
      x,
      roll.floats([2 * group, 3, ...window.kernel_shape]),
      roll.oneOf(undefined, roll.floats([3 * group])),
    ];
    return {
      opset: roll.oneOf(7, 22),
      inputs,
      attributes: { ...window, group, output_padding, output_shape },
    };
  },
  DeformConv(roll) {
    const [group, offset_group, strides, dilations] = [
      ...roll.list(2, 1, 2),
      roll.list(2, 1, 2),
      roll.list(2, 1, 2),
    ];
    const [x, window, pads] = [images(roll, 4, 2), roll.list(2, 1, 3), roll.list(4, 0, 1)];
    const positions = [0, 1].map(
      (at) =>
        Math.floor(
          (x.shape[at + 2] + pads[at] + pads[at + 2] - (window[at] - 1) * dilations[at] - 1) / strides[at],
        ) + 1,
    );
    const perTap = (count) => roll.floats([2, count * offset_group * countOf(window), ...positions], -2, 2);
    const inputs = [
      x,
      roll.floats([2, 4 / group, ...window]),
      perTap(2),
      roll.floats([2]),
      roll.oneOf(undefined, perTap(1)),
    ];
    return { inputs, attributes: { group, offset_group, strides, dilations, pads } };
  },
  MaxPool(roll) {
    const given = pool([8, 10, 12, 22], 10, 10, () => ({ storage_order: roll.between(0, 1) }))(roll);
    // Few values, so that windows have ties.
    const x = roll.whole(given.opset >= 12 ? roll.oneOf("f32", "i8") : "f32", given.inputs[0].shape, -3, 3);
    return { ...given, inputs: [x], outputs: 2 };
  },
  AveragePool: pool([7, 11, 19, 22], 19, 10, (roll) => ({ count_include_pad: roll.between(0, 1) })),
  LpPool: pool([11, 18], 18, 18, (roll) => ({ p: roll.between(1, 3) })),
  GlobalMaxPool: globalPool(),
  GlobalAveragePool: globalPool(),
  GlobalLpPool: globalPool((roll) => ({ p: roll.between(1, 3) })),
  MaxUnpool(roll) {
    const x = images(roll, 2, roll.between(1, 3), 1);
    const twos = x.shape.slice(2).map(() => 2);
    return {
      opset: 11,
      inputs: [x, roll.whole("i64", x.shape, 0, 2 * x.data.length - 1)],
      attributes: { kernel_shape: twos, strides: twos },
    };
  },
  Col2Im(roll) {
    const rank = roll.between(1, 3);
    const [lengths, window, pads] = [roll.list(rank, 5, 7), roll.list(rank, 1, 3), roll.list(2 * rank, 0, 2)];
    // Except in two dimensions, onnxruntime is wrong where the blocks leave gaps.
    const [strides, dilations] = [0, 1].map(() => roll.list(rank, 1, rank === 2 ? 2 : 1));
    const positions = lengths.map(
      (length, at) =>
        Math.floor(
          (length + pads[at] + pads[at + rank] - (window[at] - 1) * dilations[at] - 1) / strides[at],
        ) + 1,
    );
    return {
      inputs: [roll.floats([2, 2 * countOf(window), countOf(positions)]), ints(...lengths), ints(...window)],
      attributes: { strides, dilations, pads },
    };
  },
  BatchNormalization(roll) {
    const [x, opset] = [images(roll, 3, roll.between(0, 3)), roll.oneOf(7, 9, 15)];
    const [spatial, training_mode] = [7, 15].map((only) => (opset === only ? roll.between(0, 1) : undefined));
    const parameters = [-1, -1, -1, 0.5].map((least) =>
      roll.floats(spatial === 0 ? x.shape.slice(1) : [3], least),
    );
    return {
      opset,
      inputs: [x, ...parameters],
      attributes: { spatial, training_mode, epsilon: 0.125, momentum: 0.75 },
      outputs: training_mode ? 3 : 1,
    };
  },
  LayerNormalization: (roll) => ({ ...lineNorm(roll, 17, roll.between(1, 2)), outputs: roll.oneOf(1, 3) }),
  RMSNormalization: (roll) => lineNorm(roll, 23, 1),
  InstanceNormalization: (roll) => ({
    inputs: [images(roll, 3, roll.between(1, 3)), roll.floats([3]), roll.floats([3])],
  }),
  GroupNormalization: (roll) => ({
    opset: 21,
    inputs: [images(roll, 6, roll.between(1, 3)), roll.floats([6]), roll.floats([6])],
    attributes: { num_groups: roll.oneOf(1, 2, 3, 6) },
  }),
  LpNormalization: (roll) => ({
    inputs: [roll.whole("f32", [2, 3, 2], -1, 1)],
    attributes: { p: roll.between(1, 2), axis: roll.oneOf(undefined, 1) },
  }),
  MeanVarianceNormalization: (roll) => ({
    opset: 13,
    inputs: [images(roll, 3, 2)],
    attributes: { axes: roll.oneOf(undefined, [1, 2, 3], [2, 3]) },
  }),
  LRN: (roll) => ({
    opset: 13,
    inputs: [images(roll, 7, 2)],
    attributes: { size: roll.oneOf(1, 3, 5), alpha: 0.5, beta: roll.oneOf(0.75, 0.25), bias: 1.5 },
  }),
  Resize: resize,
  Upsample(roll) {
    const [opset, scales] = [roll.oneOf(7, 9), [1, 1, roll.oneOf(1, 1.5, 2), roll.oneOf(1.25, 3)]];
    const attributes = {
      mode: roll.oneOf(undefined, "linear"),
      scales: opset === 7 ? float(scales) : undefined,
    };
    return { opset, attributes, inputs: [images(roll, 2, 2), opset === 9 ? reals(...scales) : undefined] };
  },
  GridSample(roll) {
    const opset = roll.oneOf(16, 20);
    const rank = opset === 16 ? 2 : roll.between(2, 3);
    const mode = roll.oneOf(
      "nearest",
      undefined,
      ...(rank === 3 ? [] : opset === 16 ? ["bilinear", "bicubic"] : ["linear", "cubic"]),
    );
    const attributes = {
      mode,
      padding_mode: roll.oneOf(undefined, "border", "reflection"),
      align_corners: roll.between(0, 1),
    };
    return {
      opset,
      attributes,
      inputs: [images(roll, 2, rank, 2), roll.floats([2, ...roll.list(rank, 1, 4), rank], -3, 3)],
    };
  },
  AffineGrid(roll) {
    const rank = roll.between(2, 3);
    return {
      inputs: [roll.floats([2, rank, rank + 1]), ints(2, 1, ...roll.list(rank, 2, 5))],
      attributes: { align_corners: roll.between(0, 1) },
    };
  },
  RoiAlign(roll) {
    const opset = roll.oneOf(10, 16);
    const [output_height, output_width, sampling_ratio] = [...roll.list(2, 1, 3), roll.between(0, 2)];
    const coordinate_transformation_mode =
      opset === 16 ? roll.oneOf(undefined, "output_half_pixel") : undefined;
    const attributes = {
      output_height,
      output_width,
      sampling_ratio,
      coordinate_transformation_mode,
      mode: roll.oneOf("avg", "max"),
      spatial_scale: 0.5,
    };
    return {
      opset,
      attributes,
      inputs: [images(roll, 2, 2), boxes(roll, 9), roll.whole("i64", [9], 0, 1)],
    };
  },
  MaxRoiPool(roll) {
    const regions = roll.whole("f32", [9, 5], -4, 20);
    for (let at = 0; at < 9; at++) regions.data[5 * at] = at % 2;
    return {
      opset: 11,
      inputs: [images(roll, 2, 2), regions],
      attributes: { pooled_shape: roll.list(2, 1, 3), spatial_scale: 0.5 },
    };
  },
  NonMaxSuppression: (roll) => ({
    opset: roll.oneOf(10, 11),
    attributes: { center_point_box: roll.between(0, 1) },
    inputs: [
      roll.floats([2, 30, 4], 0, 1),
      roll.whole("f32", [2, 3, 30], -9, 9),
      ints(roll.oneOf(0, 3, 2 ** 40)),
      reals(roll.oneOf(0, 0.25, 0.5)),
      roll.oneOf(undefined, reals(2)),
    ],
  }),
  NegativeLogLikelihoodLoss: loss,
  SoftmaxCrossEntropyLoss: (roll) => ({ ...loss(roll), outputs: roll.between(1, 2) }),
  DFT(roll) {
    const [opset, inverse, length] = [
      roll.oneOf(17, 20),
      roll.between(0, 1),
      roll.oneOf(6, 7, 67, 100, 134, 256),
    ];
    const [axis, onesided] = [roll.oneOf(1, -2), roll.between(0, 1)];
    const parts = onesided ? 1 + inverse : roll.between(1, 2);
    const x = roll.floats([2, ...(axis === 1 ? [length, 2] : [2, length]), parts]);
    // onnxruntime is wrong where it must cut or extend one side of a spectrum.
    const wanted = inverse && onesided ? 2 * length - roll.between(1, 2) : length + roll.between(-2, 3);
    const given = roll.oneOf(undefined, scalar("i64", wanted));
    return {
      opset,
      inputs: [x, given, opset === 20 ? scalar("i64", axis) : undefined],
      attributes: { inverse, onesided, axis: opset === 17 ? axis : undefined },
    };
  },
  STFT(roll) {
    const length = roll.oneOf(9, 16, 80);
    const frame = roll.oneOf([roll.floats([length])], [undefined, scalar("i64", length)]);
    const x = roll.floats([2, 200, ...roll.oneOf([], [1])]);
    return {
      inputs: [x, scalar("i64", roll.between(5, 50)), ...frame],
      attributes: { onesided: roll.between(0, 1) },
    };
  },
  HannWindow: cosineWindow,
  HammingWindow: cosineWindow,
  BlackmanWindow: cosineWindow,
  MelWeightMatrix: (roll) => ({
    inputs: [
      ...[roll.between(1, 80), roll.oneOf(64, 400, 512), 16000].map((value) => scalar("i64", value)),
      ...[roll.oneOf(0, 20, 125), roll.oneOf(3800, 7600, 8000)].map((value) => scalar("f32", value)),
    ],
  }),
};

/** No other runtime draws the same numbers. */
export const RANDOM_CASES = {
  RandomNormal: () => ({ inputs: [], attributes: { shape: [4, 500], mean: 1.5, scale: 0.5, seed: 0.25 } }),
  RandomNormalLike: (roll) => ({ inputs: [roll.whole("i32", [2000], 0, 1)], attributes: { dtype: 1 } }),
  RandomUniform: () => ({ inputs: [], attributes: { shape: [2000], low: -0.5, high: 2.5, dtype: 1 } }),
  RandomUniformLike: (roll) => ({ inputs: [roll.floats([2000])], attributes: { seed: float(3) } }),
  Bernoulli: (roll) => ({ inputs: [roll.floats([2000], 0, 0.5)], attributes: { dtype: 7 } }),
  Multinomial: () => ({
    inputs: [host("f32", [1, 3], [0, -Infinity, 0])],
    attributes: { sample_size: 2000 },
  }),
};

/** A digest of the operator's first cases, without those in f64, which some devices lack. */
export async function digestOf(runtime, operator) {
  const hash = createHash("sha256");
  for (const seed of [0, 1]) {
    const given = (CASES[operator] ?? RANDOM_CASES[operator])(dice(seed));
    if (given.inputs[0]?.type === "f64") continue;
    for (const { shape, data } of await runSingle(runtime, operator, given))
      hash.update(`${shape}`).update(data);
  }
  return hash.digest("hex").slice(0, 16);
}
