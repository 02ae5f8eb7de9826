// Random nodes for each operator with a fold. A case is `[inputs, attributes, the number of outputs]`.

import fc from "fast-check";
import { roundTo } from "../src/operators/folding/scalars.js";
import { elementCount, known } from "../src/values/value.js";
import { TYPE_CODES } from "./build.js";

const FLOATS = ["f32", "f64", "f16", "bf16"];
const INTEGERS = ["i64", "i32", "u32", "i8", "u8"];
const NUMBERS = [...FLOATS, ...INTEGERS];
const ALL = [...NUMBERS, "bool"];

const EDGES = [
  0,
  -0,
  1,
  -1,
  2,
  3,
  0.5,
  -0.5,
  1.5,
  2.5,
  255,
  256,
  46341,
  65504,
  65520,
  2 ** 31 - 1,
  -(2 ** 31),
  2 ** 31,
];
const FLOAT_EDGES = [NaN, Infinity, -Infinity, 6e-8, 1e-40, 1e-310, 3.4e38, 1e300, 0.49999997];
const small = fc.integer({ min: -9, max: 9 });
const moderate = fc.integer().map((whole) => whole / 2 ** 29);
const anyInteger = fc.oneof(small, small, fc.integer(), fc.constantFrom(...EDGES)).map((x) => x | 0);
const anyFloat = fc.oneof(small, moderate, fc.float(), fc.constantFrom(...EDGES, ...FLOAT_EDGES));

/** What a case is drawn with. */
export function drawing(g) {
  const from = (arbitrary) => g(() => arbitrary);
  const pick = (...choices) => g(fc.constantFrom, ...choices);
  const int = (min, max) => g(fc.integer, { min, max });
  const shape = (least = 0) => Array.from({ length: int(least, 3) }, () => pick(2, 3, 1, 4, 5, 2, 3, 0));
  const tensor = (type, lengths, floats = anyFloat) => {
    const element =
      type === "bool" ? fc.nat(1) : FLOATS.includes(type) ? floats.map((x) => roundTo(type, x)) : anyInteger;
    const count = elementCount(lengths);
    return known(type, lengths, g(fc.array, element, { minLength: count, maxLength: count }));
  };
  const broadcasting = (types) => {
    const whole = shape();
    return types.map((type, at) =>
      tensor(
        type,
        at === 0 && int(0, 2) ? whole : whole.slice(int(0, 3)).map((length) => pick(length, length, 1)),
      ),
    );
  };
  const axes = (rank) =>
    from(fc.shuffledSubarray([...Array(rank).keys()])).map((axis) => axis - pick(0, rank));
  return { from, pick, int, shape, tensor, broadcasting, axes };
}

const list = (values) => known("i64", [values.length], values);

/** Every pair of edge values, for one operand or two. A third operand repeats the first. */
function edgesOf(type, count) {
  const values = FLOATS.includes(type)
    ? [...EDGES, ...FLOAT_EDGES].map((x) => roundTo(type, x))
    : type === "bool"
      ? [0, 1]
      : EDGES.map((x) => x | 0);
  const parts = type === "i64" ? [values, values.filter((x) => Math.abs(x) < 46341)] : [values];
  return parts.map((part) =>
    Array.from({ length: count }, (_, at) => known(type, at === 1 ? [part.length, 1] : [part.length], part)),
  );
}

function elementwise(types, count, attributesFor = () => [{}]) {
  const draw = (d) => {
    const type = d.pick(...types);
    return [d.broadcasting(Array(count).fill(type)), d.pick(...attributesFor(type))];
  };
  const edges = types.flatMap((type) =>
    edgesOf(type, count).flatMap((inputs) => attributesFor(type).map((attributes) => [inputs, attributes])),
  );
  return Object.assign(draw, { edges });
}

/** `more` gives the inputs after the first, and the attributes. */
const arranging = (leastRank, more) => (d) => {
  const x = d.tensor(d.pick("i64", "f32", "bool", "f16"), d.shape(leastRank));
  const [others, attributes, outputCount] = more(d, x.shape, x.type);
  return [[x, ...others], attributes, outputCount];
};
const reducing = (types) => (d) => {
  const shape = d.pick(d.shape(), d.shape(), [2, 300], [40, 2, 35]);
  const attributes = { keepdims: d.int(0, 1), noop_with_empty_axes: d.int(0, 1) };
  return [
    [d.tensor(d.pick(...types), shape, d.pick(moderate, moderate, anyFloat)), list(d.axes(shape.length))],
    attributes,
  ];
};
const each = (names, draw) => Object.fromEntries(names.split(" ").map((name) => [name, draw]));

export const CASES = {
  ...each("Add Sub Mul Div Less LessOrEqual Greater GreaterOrEqual", elementwise(NUMBERS, 2)),
  ...each("Neg Abs Sign Relu", elementwise(NUMBERS, 1)),
  ...each("Sqrt Reciprocal Floor Ceil Round", elementwise(FLOATS, 1)),
  ...each("And Or Xor", elementwise(["bool"], 2)),
  ...each("BitwiseAnd BitwiseOr BitwiseXor", elementwise(INTEGERS, 2)),
  ...each("Max Min", elementwise(NUMBERS, 3)),
  ...each("ReduceSum ReduceProd", reducing(NUMBERS)),
  ...each("ReduceMax ReduceMin", reducing(ALL)),
  Sum: elementwise(FLOATS, 3),
  Not: elementwise(["bool"], 1),
  BitwiseNot: elementwise(INTEGERS, 1),
  Equal: elementwise(ALL, 2),
  Mod: elementwise(NUMBERS, 2, (type) => (FLOATS.includes(type) ? [1] : [0, 1]).map((fmod) => ({ fmod }))),
  Cast: elementwise(ALL, 1, () => ALL.map((type) => ({ to: TYPE_CODES[type] }))),
  CastLike: (d) => [[d.tensor(d.pick(...ALL), d.shape()), d.tensor(d.pick(...ALL), [])]],
  Where: (d) => [d.broadcasting(["bool", ...Array(2).fill(d.pick(...ALL))])],
  Clip(d) {
    const type = d.pick(...NUMBERS);
    const bound = () => d.pick(d.tensor(type, []), d.tensor(type, [1]), undefined);
    return [[d.tensor(type, d.shape()), bound(), bound()]];
  },
  Identity: arranging(0, () => [[]]),
  Reshape: arranging(1, (d, shape) => [
    [list(shape.includes(0) ? shape.toReversed() : d.pick([-1], [0, -1]))],
    { allowzero: +shape.includes(0) },
  ]),
  Flatten: arranging(0, (d, { length }) => [[], { axis: d.int(-length, length) + 0 }]),
  Squeeze: arranging(0, (d, shape) => [[list(d.axes(shape.length).filter((axis) => shape.at(axis) === 1))]]),
  Unsqueeze: arranging(0, (d, { length }) => [[list([d.int(-length - 1, length)])]]),
  Transpose: arranging(0, (d, shape) => [
    [],
    { perm: d.from(fc.shuffledSubarray([...shape.keys()], { minLength: shape.length })) },
  ]),
  Expand: arranging(0, (d, shape) => [
    [list([2, ...shape.map((length) => (length === 1 ? 3 : d.pick(1, length)))])],
  ]),
  Tile: arranging(0, (d, shape) => [[list(shape.map(() => d.pick(2, 1, 3, 0)))]]),
  Slice: arranging(1, (d, shape) => {
    const axes = d.axes(shape.length);
    const places = () =>
      list(axes.map(() => d.pick(d.int(-6, 6), d.int(-2, 2), 2n ** 63n - 1n, -(2n ** 63n))));
    return [[places(), places(), list(axes), list(axes.map(() => d.pick(1, -1, 2, -2, 2n ** 63n - 1n)))]];
  }),
  Split: arranging(1, (d, shape) => [[], { axis: d.int(-1, shape.length - 1) }, d.int(1, 3)]),
  Concat: arranging(1, (d, shape, type) => {
    const axis = d.int(-1, shape.length - 1);
    return [[0, 1].map(() => d.tensor(type, shape.with(axis, d.int(0, 2)))), { axis }];
  }),
  Gather: arranging(1, (d, shape) => {
    const axis = d.int(-1, shape.length - 1);
    const lengths = shape.at(axis) === 0 ? [0] : d.shape();
    const indices = Array.from({ length: elementCount(lengths) }, () =>
      d.int(-shape.at(axis), shape.at(axis) - 1),
    );
    return [[known("i64", lengths, indices)], { axis }];
  }),
  ConstantOfShape: (d) => [[list(d.shape())], { value: d.tensor(d.pick(...ALL), [1]) }],
  Range(d) {
    const type = d.pick("i64", "i32", ...FLOATS);
    const number = () =>
      FLOATS.includes(type) ? roundTo(type, d.from(moderate) * 9) : d.from(small) * d.pick(1, 2e8);
    const [start, limit] = [number(), number()];
    const delta = FLOATS.includes(type)
      ? roundTo(type, d.pick(0.1, -0.7, 3))
      : d.pick(1, -1) * Math.ceil(Math.abs(limit - start) / d.int(2, 9) + 0.5);
    return [[start, limit, delta].map((value) => known(type, [], [value]))];
  },
};

/** These have no fold, and choose their steps by what is known. */
export const UNFOLDED = {
  Pow(d) {
    const exponent = d.pick(2, 3, 0.5, 1, -1, 0, 2.5, 2 ** 24 + 1);
    const type = d.pick("f32", "f64", "i64");
    return [
      [
        d.tensor(d.pick(...FLOATS), [24]),
        known(type, d.pick([], [1]), [type === "i64" ? Math.trunc(exponent) : exponent]),
      ],
    ];
  },
  PRelu: elementwise(["f32", "f16", "i32"], 2),
  Pad: arranging(1, (d, shape, type) => [
    [list([...shape, ...shape].map(() => d.int(0, 2))), d.tensor(type, [])],
  ]),
};
