import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { afterAll, describe, expect, test } from "vitest";
import { float, host, model, node } from "./build.js";
import { expectLikePeer, oneNode, runHere, seeded } from "./transformer-cases.js";

const runtime = await createRuntime({ backends: [native(), cpu()] });
afterAll(() => runtime.close());
const { floats, whole } = seeded(1);
const ints = (...values) => host("i32", [values.length], values);
const _ = undefined;

const agrees = (name, inputs, attributes, outputs?, counts?) =>
  expectLikePeer(runtime, oneNode(`com.microsoft.${name}`, inputs, attributes, { outputs }), counts);
const CACHED = ["y", "keys", "values"];

describe("GroupQueryAttention", () => {
  const HEADS = { num_heads: 4, kv_num_heads: 2 };
  const tables = [floats(24, 8), floats(24, 8)];
  const ROTARY = { ...HEADS, do_rotary: 1 };

  /** Heads are 16 wide. */
  function inputs(tokens, pastRows, lengths, { packed = false, rest = [] } = {}) {
    const batch = lengths.length;
    const fresh = packed
      ? [floats(batch, tokens, 128), _, _]
      : [64, 32, 32].map((n) => floats(batch, tokens, n));
    const past = [0, 1].map(() => floats(batch, 2, pastRows, 16));
    return [
      ...fresh,
      ...past,
      ints(...lengths.map((n) => n - 1)),
      host("i32", [], [Math.max(...lengths)]),
      ...rest,
    ];
  }

  test.each([
    ["a prompt", inputs(5, 0, [5, 5]), HEADS],
    ["a token, packed and turned", inputs(1, 6, [7], { packed: true, rest: tables }), ROTARY],
    [
      "tokens of sequences of two lengths",
      inputs(1, 6, [3, 7], { rest: tables }),
      { ...ROTARY, rotary_interleaved: 1 },
    ],
    ["a second prompt", inputs(3, 4, [7], { rest: tables }), { ...ROTARY, scale: 0.4 }],
    ["a cache with room", inputs(2, 9, [5], { rest: tables }), ROTARY],
    ["a prompt in a cache with room", inputs(4, 9, [4]), HEADS],
    ["a window over a prompt", inputs(7, 0, [7]), { ...HEADS, local_window_size: 3 }],
    ["a window over a cache", inputs(1, 6, [5, 7]), { ...HEADS, local_window_size: 3 }],
    ["a cap", inputs(3, 4, [7]), { ...HEADS, softcap: 0.5 }],
    ["a smooth softmax", inputs(1, 6, [5, 7]), { ...HEADS, smooth_softmax: 1 }],
    ["sinks", inputs(4, 0, [4], { rest: [_, _, _, _, floats(4)] }), HEADS],
    ["a bias", inputs(1, 9, [5, 7], { rest: [_, _, _, floats(2, 1, 1, 7)] }), HEADS],
    ["positions of a token", inputs(1, 6, [5, 7], { rest: [...tables, whole("i64", [2, 1], 24)] }), ROTARY],
    ["positions of a prompt", inputs(4, 0, [4, 4], { rest: [...tables, whole("i64", [2, 4], 20)] }), ROTARY],
  ])("%s", (name, given, attributes) => agrees("GroupQueryAttention", given, attributes, CACHED));

  test("a padded prompt", () =>
    agrees(
      "GroupQueryAttention",
      inputs(5, 0, [5, 2], { rest: tables }),
      ROTARY,
      CACHED,
      (name, at) => name !== "y" || at < 7 * 64,
    ));

  test.each([{}, { local_window_size: 3 }, { softcap: 0.5, smooth_softmax: 1 }])(
    "a sequence has the same bits alone, padded in a batch, and token by token, with %o",
    async (more) => {
      const [x, other] = [floats(1, 6, 128), floats(1, 9, 128)];
      const run = (data, past, lengths) => {
        const batch = lengths.length;
        const given = [host("f32", [batch, data.length / 128 / batch, 128], data), _, _, ...past];
        given.push(ints(...lengths.map((n) => n - 1)), host("i32", [], [Math.max(...lengths)]), ...tables);
        return runHere(
          runtime,
          oneNode("com.microsoft.GroupQueryAttention", given, { ...ROTARY, ...more }, { outputs: CACHED }),
        );
      };
      const alone = (await run(x.data, [_, _], [6])).y.data;
      const padded = await run([...x.data, ...floats(3, 128).data, ...other.data], [_, _], [6, 9]);
      expect(padded.y.data.slice(0, alone.length)).toEqual(alone);

      let [past, decoded, compiles] = [[_, _], [], 0];
      for (const [start, end] of [
        [0, 2],
        [2, 3],
        [3, 4],
        [4, 5],
        [5, 6],
      ]) {
        const { y, keys, values } = await run(x.data.slice(start * 128, end * 128), past, [end]);
        [past, decoded] = [
          [keys, values],
          [...decoded, ...y.data],
        ];
        if (end === 4) ({ compiles } = runtime.statistics());
      }
      expect(Float32Array.from(decoded)).toEqual(alone);
      expect(runtime.statistics().compiles).toBe(compiles);
    },
  );

  test("layers share the lengths that an export takes from its mask", () => {
    const layer = (x, at) =>
      node(
        "com.microsoft.GroupQueryAttention",
        [x, "k", "v", `keys${at}`, `values${at}`, "last", "total", "cos", "sin"],
        CACHED.map((name) => `new ${name}${at}`),
        ROTARY,
      );
    const nodes = [
      node("ReduceSum", ["mask", "ones"], "counts", { keepdims: 0 }),
      node("Sub", ["counts", "ones"], "places"),
      node("Cast", ["places"], "last", { to: 6 }),
      node("Shape", ["mask"], "shape"),
      node("Gather", ["shape", "one"], "length"),
      node("Cast", ["length"], "total", { to: 6 }),
      layer("q", 0),
      layer("new y0", 1),
    ];
    const [q, k, v] = inputs(1, 3, [4, 4]);
    const caches = ["keys0", "values0", "keys1", "values1"].map((name) => [name, floats(2, 2, 3, 16)]);
    const feeds = {
      q,
      k,
      v,
      mask: host("i64", [2, 4], [1, 1, 1, 1, 1, 1, 0, 0]),
      ...Object.fromEntries(caches),
    };
    const initializers = {
      ones: host("i64", [1], [1]),
      one: host("i64", [], [1]),
      cos: tables[0],
      sin: tables[1],
    };
    const outputs = ["new y1", "new keys0", "new values1"];
    return expectLikePeer(runtime, { feeds, bytes: model({ nodes, inputs: feeds, initializers, outputs }) });
  });

  test("lengths that do not suit the cache are errors", async () => {
    const run = (given, attributes) =>
      runHere(runtime, oneNode("com.microsoft.GroupQueryAttention", given, attributes));
    await expect(run(inputs(1, 3, [7]), HEADS)).rejects.toThrow(/cannot make a total length of 7/);
    await expect(run(inputs(1, 3, [4, 0]), HEADS)).rejects.toThrow(
      /sequence 1 must be from its 1 new tokens/,
    );
    await expect(run(inputs(1, 30, [31], { rest: tables }), ROTARY)).rejects.toThrow(/model's 24 positions/);
    await expect(run(inputs(1, 3, [4]), { ...HEADS, k_quant_type: "PER_TENSOR" })).rejects.toThrow(
      /k_quant_type/,
    );
  });
});

describe("MultiHeadAttention", () => {
  const fresh = (tokens, keys) => [floats(2, tokens, 24), floats(2, keys, 24), floats(2, keys, 24)];
  const past = () => [floats(2, 3, 4, 8), floats(2, 3, 4, 8)];
  test.each([
    ["values of another width", [floats(2, 3, 24), floats(2, 5, 24), floats(2, 5, 12), floats(60)], {}],
    ["a mask of keys", [...fresh(3, 5), _, whole("i32", [2, 5], 2)], { mask_filter_value: float(-2) }],
    [
      "a mask of pairs",
      [...fresh(3, 5), _, whole("i32", [2, 3, 5], 2), floats(1, 3, 3, 5)],
      { mask_filter_value: float(-3) },
    ],
    ["lengths", [...fresh(3, 5), _, ints(2, 5)], { scale: 0.7 }],
    ["a causal prompt", fresh(4, 4), { unidirectional: 1 }],
    ["cached keys", [floats(2, 1, 24), ...past(), floats(72)], {}],
    ["a past", [...fresh(2, 2), floats(72), _, _, ...past()], { unidirectional: 1 }, CACHED],
    ["its scores", [...fresh(1, 1), _, _, floats(2, 1, 1, 5), ...past()], {}, [...CACHED, "scores"]],
  ])("%s", (name, given, attributes, outputs?) =>
    agrees("MultiHeadAttention", given, { num_heads: 3, ...attributes }, outputs),
  );

  test("packed operands give the bits of separate ones", async () => {
    const packed = floats(2, 4, 3, 3, 8);
    const parts = (x, keep) => x.data.filter((value, at) => keep(Math.floor(at / 8) % 3));
    const [q, k, v] = [0, 1, 2].map((part) =>
      host(
        "f32",
        [2, 4, 24],
        parts(packed, (at) => at === part),
      ),
    );
    const run = (...given) =>
      runHere(runtime, oneNode("com.microsoft.MultiHeadAttention", given, { num_heads: 3 }));
    const expected = await run(q, k, v);
    expect(await run(packed)).toEqual(expected);
    expect(
      await run(
        q,
        host(
          "f32",
          [2, 4, 3, 2, 8],
          parts(packed, (at) => at > 0),
        ),
      ),
    ).toEqual(expected);
  });
});

describe("onnxruntime's Attention", () => {
  const given = (columns = 72) => [floats(2, 4, 10), floats(10, columns), floats(columns)];
  test.each([
    ["a mask", [...given(), host("i32", [2, 4], [1, 1, 0, 0, 1, 1, 1, 1])], {}],
    ["ends and starts", [...given(), ints(4, 3, 1, 0), _, floats(2, 3, 4, 4)], {}],
    ["values of another width", given(60), { qkv_hidden_sizes: [24, 24, 12] }],
    ["a past", [...given(), _, floats(2, 2, 3, 5, 8)], { unidirectional: 1 }, ["y", "present"]],
  ])("%s", (name, inputs, attributes, outputs?) =>
    agrees("Attention", inputs, { num_heads: 3, ...attributes }, outputs),
  );
});

const tables = (pairs) => [floats(12, pairs), floats(12, pairs)];
const embedding = () => [
  whole("i32", [2, 5], 7),
  whole("i32", [2, 5], 2),
  floats(7, 20),
  floats(9, 20),
  floats(2, 20),
  floats(20),
  floats(20),
];
const SUMMED = ["y", "", "", "sum"];

test.each([
  ["RotaryEmbedding", [floats(2, 3, 16), whole("i64", [2, 3], 12), ...tables(4)], {}],
  ["RotaryEmbedding", [floats(2, 2, 3, 8), host("i64", [1], [4]), ...tables(4)], { interleaved: 1 }],
  [
    "RotaryEmbedding",
    [floats(2, 3, 16), whole("i64", [2, 3], 12), ...tables(2)],
    { num_heads: 2, rotary_embedding_dim: 4 },
  ],
  [
    "SkipLayerNormalization",
    [floats(2, 3, 20), floats(3, 20), floats(20), floats(20), floats(20)],
    {},
    SUMMED,
  ],
  ["SkipLayerNormalization", [floats(2, 3, 20), floats(2, 3, 20), floats(20)], { epsilon: 0.1 }],
  [
    "SkipSimplifiedLayerNormalization",
    [floats(2, 3, 20), floats(1, 3, 20), floats(20), floats(20)],
    { epsilon: 0.1 },
    SUMMED,
  ],
  [
    "EmbedLayerNormalization",
    [...embedding(), host("i32", [2, 5], [1, 1, 0, 0, 0, 1, 1, 1, 1, 1])],
    {},
    ["y", "lengths", "sum"],
  ],
  [
    "EmbedLayerNormalization",
    [...embedding().with(1, _).with(4, _), _, whole("i32", [1, 5], 9)],
    {},
    ["y", "lengths"],
  ],
  ["Gelu", [floats(3, 20)], {}],
  ["BiasGelu", [floats(3, 20), floats(20)], {}],
  ["FastGelu", [floats(3, 20), floats(20)], {}],
  ["QuickGelu", [floats(3, 20)], { alpha: 1.5 }],
  ["FusedMatMul", [floats(2, 4, 3), floats(5, 4)], { transA: 1, transB: 1, alpha: 0.3 }],
  ["FusedMatMul", [floats(4, 2, 3, 5), floats(6, 2, 3, 5)], { transBatchA: 1, transBatchB: 1, transB: 1 }],
])("%s, case %#", (name, inputs, attributes, outputs?) => agrees(name, inputs, attributes, outputs));

test("SimplifiedLayerNormalization", () =>
  expectLikePeer(
    runtime,
    oneNode("SimplifiedLayerNormalization", [floats(2, 3, 20), floats(20)], { axis: -1 }),
  ));

test("a negative position is an error", async () => {
  const made = oneNode(
    "com.microsoft.RotaryEmbedding",
    [floats(1, 1, 8), host("i64", [1, 1], [-1]), ...tables(4)],
    {},
  );
  await expect(runHere(runtime, made)).rejects.toThrow(/range/);
});
