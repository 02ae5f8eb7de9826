// The pass that serialises workgroups, with the interpreter as the oracle. The interpreter also refuses any access out of
// range, any read of unwritten memory, and any operation outside its domain.

import { buildKernel, guardAccesses, guardLoops, rewrite } from "@samebit/kernel/internal";
import { serialiseWorkgroups, someInstruction, survey, walk } from "@samebit/kernel/ir";
import { describe, expect, test } from "vitest";
import { compileAndRun, interpret } from "./engines.js";
import { randomGuardedKernel } from "./random-guarded.js";

const guarded = (workgroupSize, body) =>
  guardAccesses(guardLoops(buildKernel({ name: "user", workgroupSize }, body)), { offsets: false });

function sizeOf(kernel) {
  let size = 0;
  walk(kernel.body, () => size++);
  return size;
}

test("a kernel of one invocation comes back as it is", () => {
  const kernel = guarded(1, (k) => k.output("y", "u32").store(k.globalId.x, 1));
  expect(serialiseWorkgroups(kernel, { lanes: 8 })).toBe(kernel);
});

test("random guarded kernels keep their results", async () => {
  let vectorised = 0;
  for (let seed = 0; seed < 90; seed++) {
    const [kernel, launch] = randomGuardedKernel(seed);
    const serial = serialiseWorkgroups(kernel, {
      lanes: [4, 8, 16, 8, 16, 1][seed % 6],
      maskedAccess: seed % 4 < 2 ? ["u32"] : [],
    });
    const { hasBarrier, builtins, maxLanes } = survey(serial);
    expect([serial.workgroupSize, hasBarrier, builtins.has("localId.x")]).toEqual([[1, 1, 1], false, false]);
    if (maxLanes > 1) vectorised++;
    const expected = await interpret(kernel, launch);
    expect(await interpret(serial, launch), kernel.name).toEqual(expected);
    if (seed % 6 === 0) expect(compileAndRun(kernel, launch), kernel.name).toEqual(expected);
  }
  expect(vectorised).toBeGreaterThan(60);
}, 60_000);

/** As if another thread changed each element of `state` as soon as it had been read. */
const withRival = (kernel) =>
  rewrite(kernel, ({ emitter }) => (load, rewriter) => {
    if (load.kind !== "load" || load.array.name !== "state") return undefined;
    const value = rewriter.copy(load);
    const [index, count] = [load.index, load.count].map((one) => one && rewriter.expr(one).value);
    emitter.store(rewriter.array(load.array), index, value.xor(2 ** 31).value, false, count);
    return value;
  });

test("guards hold where invocations race on their indices", async () => {
  for (let seed = 0; seed < 40; seed++) {
    const [kernel, launch] = randomGuardedKernel(seed, { races: true });
    const options = { lanes: [4, 8, 16][seed % 3], maskedAccess: seed % 2 ? ["u32"] : [] };
    const serial = withRival(serialiseWorkgroups(kernel, options));
    // One workgroup, since the interpreter refuses races between them. It also refuses any access out of range.
    await expect(interpret(serial, { ...launch, grid: [1, 1, 1] }), kernel.name).resolves.toHaveLength(3);
  }
}, 60_000);

/** Each takes an input `x`, an output `y` and a scalar `n`, and is given the invocation's number. */
const typical = {
  filter(k, x, y, n, id) {
    k.if(id.lt(n), () => {
      const sum = k.variable(k.f32(0));
      k.for(5, (tap) => sum.set(x.load(id.add(tap).sub(2)).fma(x.load(tap), sum.get())));
      y.store(id, sum.get());
    });
  },
  "clamped stencil"(k, x, y, n, id) {
    y.store(id, x.load(id.max(1).sub(1)).add(x.load(id.add(1).min(n.sub(1)))));
  },
  "row and column by division"(k, x, y, n, id) {
    y.store(id, x.load(id.div(n)).mul(x.load(id.rem(n))));
  },
  "grid-stride loop"(k, x, y, n, id) {
    k.for({ start: id, end: n.mul(3), step: 128 }, (at) => y.store(at, x.load(at).mul(2)));
  },
  "branch that stores in both arms"(k, x, y, n, id) {
    const value = x.load(id);
    k.if(
      value.lt(50),
      () => y.store(id.add(n).sub(30), value.neg()),
      () => y.store(id.add(n).sub(30), value.mul(2)),
    );
  },
  "escape time"(k, x, y, n, id) {
    const z = k.variable(x.load(id));
    const steps = k.variable(k.f32(0));
    k.for(n, () => {
      k.if(z.get().gt(500), () => k.break());
      z.set(z.get().fma(1.25, 0.5));
      steps.set(steps.get().add(1));
    });
    y.store(id, steps.get());
  },
  "tree reduction"(k, x, y, n, id) {
    const [tile, me] = [k.shared("tile", "f32", 64), k.localId.x];
    tile.store(me, id.lt(n).select(x.load(id), 0));
    for (let half = 32; half >= 1; half /= 2) {
      k.barrier();
      k.if(me.lt(half), () => tile.store(me, tile.load(me).add(tile.load(me.add(half)))));
    }
    k.if(me.eq(0), () => y.store(k.workgroupId.x, tile.load(0)));
  },
};

describe.each(Object.entries(typical))("a %s", (_, body) => {
  const kernel = guarded(64, (k) =>
    body(k, k.input("x", "f32"), k.output("y", "f32"), k.scalar("n", "u32"), k.globalId.x),
  );

  test.each([4, 8, 16])("runs %i invocations at a time", async (lanes) => {
    const serial = serialiseWorkgroups(kernel, { lanes });
    const movesVectors = (kind) =>
      someInstruction(
        serial.body,
        (one) =>
          one.kind === kind && one.array.space === "buffer" && (one.result ?? one.value).type.lanes === lanes,
      );
    expect(movesVectors("load")).toBe(true);
    expect(sizeOf(serial)).toBeLessThan(16 * sizeOf(kernel));
    for (const [n, length] of [
      [128, 400],
      [101, 101],
      [37, 3],
    ]) {
      const arrays = [Float32Array.from({ length }, (_, at) => (at * 37) % 101), new Float32Array(length)];
      const launch = { arrays, scalars: [n, length, length], grid: [2, 1, 1] };
      expect(await interpret(serial, launch)).toEqual(await interpret(kernel, launch));
    }
  });
});

test("guards hold where an index wraps, between lanes or between trips", async () => {
  const kernel = guarded(16, (k) => {
    const [x, y] = [k.input("x", "u32"), k.output("y", "u32")];
    const [start, stride, trips] = ["start", "stride", "trips"].map((name) => k.scalar(name, "u32"));
    const first = k.localId.x.add(start);
    const sum = k.variable(k.u32(0));
    k.for(trips, (trip) => {
      const [up, down] = [first.add(trip.mul(stride)), first.sub(trip.mul(stride))];
      sum.set(
        sum
          .get()
          .mul(3)
          .add(x.load(up))
          .add(x.load(down.add(40))),
      );
    });
    y.store(first, sum.get());
  });
  const serial = serialiseWorkgroups(kernel, { lanes: 8 });
  const arrays = [Uint32Array.from({ length: 64 }, (_, at) => at + 1), new Uint32Array(20)];
  for (const start of [0, 8, 9, 49, 2 ** 31, 2 ** 32 - 41, 2 ** 32 - 3]) {
    for (const stride of [0, 1, 10, 11, 2 ** 30, 2 ** 31, 2 ** 32 - 1]) {
      const launch = { arrays, scalars: [start, stride, 5, 64, 20] };
      expect(await interpret(serial, launch), `${start} ${stride}`).toEqual(await interpret(kernel, launch));
    }
  }
});

test("a sparse product, whose rows may differ greatly in length, stays scalar", () => {
  const product = guarded(64, (k) => {
    const [starts, columns, x] = [k.input("starts", "u32"), k.input("columns", "u32"), k.input("x", "f32")];
    const [row, sum] = [k.globalId.x, k.variable(k.f32(0))];
    k.for({ start: starts.load(row), end: starts.load(row.add(1)) }, (at) =>
      sum.set(sum.get().add(x.load(columns.load(at)))),
    );
    k.output("y", "f32").store(row, sum.get());
  });
  expect(survey(serialiseWorkgroups(product, { lanes: 8 })).maxLanes).toBe(1);
});

test("a kernel of atomics stays scalar", () => {
  const histogram = guarded(64, (k) => {
    k.output("counts", "u32").atomic("add", k.input("x", "u32").load(k.globalId.x), 1);
  });
  expect(survey(serialiseWorkgroups(histogram, { lanes: 8 })).maxLanes).toBe(1);
});
