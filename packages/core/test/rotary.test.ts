import { hasOracle, oracle } from "@samebit/oracle";
import { expect, test } from "vitest";
import * as s from "../src/index.js";
import { compiled, generated } from "./backends.js";
import { valuesOf } from "./element-values.js";

const runtime = await (generated[0] ?? compiled).open();
const draw = (shape, seed = 1, dtype = "f32") => s.randomNormal(runtime, shape, { seed, dtype });
const places = (values, shape) => runtime.tensor(Int32Array.from(values), shape);
const expectSame = async (a, b) => expect(await s.digest(a)).toBe(await s.digest(b));

/** Each pair is a complex number. `at` is `[batch, length]`, or the tables are `[batch, length, pairs]`. */
const TURNED = `
x, pairs = t(x), width // 2
if at is None: turns = torch.complex(t(cos), t(sin))
elif cos is None: turns = torch.exp(1j * torch.tensor(at)[..., None] * base ** (-torch.arange(pairs).double() / pairs))
else: turns = torch.complex(t(cos), t(sin))[torch.tensor(at)]
a, b = (slice(0, width, 2), slice(1, width, 2)) if interleaved else (slice(0, pairs), slice(pairs, width))
z = torch.complex(x[..., a], x[..., b]) * turns[:, None]
y = x.clone()
y[..., a], y[..., b] = z.real, z.imag
y`;

const tables = (shape, dtype) => ({ cos: draw(shape, 2, dtype), sin: draw(shape, 3, dtype) });
const EACH = [
  [5, 0, 9],
  [2, 2, 7],
];

test.runIf(hasOracle).each([
  ["by default", "f32", 1e-6, {}, [[0, 1, 2]]],
  ["far along", "f32", 2e-3, { positions: 4000, base: 500_000 }, [[4000, 4001, 4002]]],
  ["in f64", "f64", 1e-11, { positions: 4000, interleaved: true }, [[4000, 4001, 4002]]],
  [
    "in part",
    "bf16",
    2e-2,
    { positions: places([3, 8], [2, 1]), width: 4 },
    [
      [3, 4, 5],
      [8, 9, 10],
    ],
  ],
  [
    "interleaved in part",
    "f32",
    4e-6,
    { positions: places(EACH.flat(), [2, 3]), width: 6, interleaved: true },
    EACH,
  ],
  ["from rows of tables", "f32", 1e-6, { positions: places(EACH.flat(), [2, 3]), ...tables([10, 4]) }, EACH],
  ["from a run of tables", "f16", 4e-3, { positions: 7, ...tables([10, 6]) }, [[7, 8, 9]]],
  ["from each token's tables", "f16", 4e-3, { interleaved: true, ...tables([2, 3, 6], "f16") }, undefined],
])("rotary agrees with PyTorch %s", async (_, dtype, tolerance, options, at) => {
  const x = s.transpose(draw([2, 3, 4, 12], 1, dtype), { axes: [0, 2, 1, 3] });
  const { cos, sin, interleaved, base = 10_000, width = cos ? 2 * cos.shape.at(-1) : 12 } = options;
  const expected = await oracle(TURNED, { x, at, cos, sin, interleaved, base, width });
  const result = s.rotary(x, options);
  expect([result.dtype, result.shape]).toEqual([dtype, expected.shape]);
  const errors = (await valuesOf(result)).map((value, place) => Math.abs(value - expected.values[place]));
  expect(Math.max(...errors)).toBeLessThan(tolerance);
});

test("a token that a compiled step turns alone has the bits that it has in its sequence", async () => {
  const x = draw([2, 9, 8]);
  const step = s.compile((start) =>
    s.rotary(s.slice(x, { axis: 1, start, length: 1 }), { positions: start }),
  );
  const alone = Array.from({ length: 9 }, (_, at) => step(places([at], [1])));
  await expectSame(s.concat(alone, { axis: 1 }), s.rotary(x));
  await expectSame(s.rotary(x, { positions: places([4], []) }), s.rotary(x, { positions: 4 }));
});

test("rotary takes empty tensors, and a width of 0", async () => {
  for (const shape of [
    [0, 4],
    [3, 0],
    [0, 2, 3, 4],
  ])
    for (const interleaved of [false, true])
      await expectSame(s.rotary(draw(shape), { interleaved }), draw(shape));
  await expectSame(s.rotary(draw([2, 3]), { width: 0 }), draw([2, 3]));
});

test("a position past the tables fails the result", async () => {
  const result = s.rotary(draw([2, 4]), { positions: places([9], []), ...tables([10, 2]) });
  for (const outcome of [() => result.read(), () => runtime.finish()])
    await expect(outcome()).rejects.toMatchObject({ code: "out-of-range" });
});

test("rotary infers types and refuses mistakes with no device", () => {
  const of = (shape, dtype = "f32") => ({ dtype, shape });
  const [x, table] = [of([2, 4, 3, 8]), of([10, 4])];
  const both = { cos: table, sin: table };
  expect(s.inferTypes(s.rotary, [x, { positions: of([2, 3], "i32") }])).toEqual([x]);
  for (const [options, message] of [
    [{ width: 3 }, "even and at most 8"],
    [{ width: 10 }, "even and at most 8"],
    [{ base: 0 }, "`base` must be"],
    [{ positions: of([4, 3], "i32") }, "cover [4, 3] tokens, and x has [2, 3]"],
    [{ positions: of([3]) }, "must be i32"],
    [{ positions: 2 ** 31 - 2 }, "past the limit"],
    [{ cos: table }, "or neither"],
    [both, "cover [10] tokens"],
    [{ ...both, positions: 8 }, "pass the end of tables of 10"],
    [{ ...both, positions: 0, base: 100 }, "not both"],
    [{ ...both, positions: 0, width: 4 }, "must both be [positions, 2]"],
    [{ cos: of([3, 4], "f64"), sin: of([3, 4], "f64") }, "must be f32, not f64"],
  ])
    expect(() => s.inferTypes(s.rotary, [x, options])).toThrow(message);
});
