import { describe, expect, test } from "vitest";
import { denseView, planWindowCopy } from "../../src/index.js";
import { offsetsOf, seeded } from "../matmul/oracle.js";
import { DISCRETE, openRigs, posing, runPlan } from "../matmul/rig.js";
import { STORAGE } from "./chains.js";

const rigs = await openRigs("cpu", "checking", "native", "vulkan", "opencl", "webgpu");
const checking = rigs.find(({ name }) => name === "checking");
rigs.push({ ...posing(checking, { serialLanes: 8 }), name: "a processor with masks", pipelines: new Map() });
const START = { type: "i32", shape: [], strides: [], offset: 1 };

/** Random bits under a view. The axes lie in that order, fastest first, and a negative one runs backwards. */
function operand(
  type,
  shape,
  random,
  { order = [...shape.keys()].reverse(), reversed = [], offset = 0 } = {},
) {
  const view = { type, shape, strides: shape.map(() => 0), offset };
  let length = 1;
  for (const axis of order) {
    view.strides[axis] = reversed.includes(axis) ? -length : length;
    if (reversed.includes(axis)) view.offset += (shape[axis] - 1) * length;
    length *= shape[axis];
  }
  const { Stored, draw } = STORAGE[type];
  return { view, data: new Stored(offset + length).map(() => draw(random)) };
}

async function expectCopy(rig, { direction, type, shape, axis, length, start, layouts = [] }) {
  const random = seeded(length);
  const whole = operand(type, shape, random, layouts[0]);
  const window = operand(type, shape.with(axis, length), random, layouts[1]);
  const plan = planWindowCopy(
    { direction, whole: whole.view, window: window.view, axis, start: START },
    rig.target,
  );
  const [source, target] = direction === "read" ? [whole, window] : [window, whole];
  const inRange = start >= 0 && start + length <= shape[axis];
  const part = {
    ...whole.view,
    shape: window.view.shape,
    offset: whole.view.offset + start * whole.view.strides[axis],
  };
  const [from, to] = (direction === "read" ? [part, window.view] : [window.view, part]).map((view) =>
    offsetsOf(view),
  );
  const expected = target.data.slice();
  if (inRange || direction === "read")
    to.forEach((at, element) => (expected[at] = inRange ? source.data[from[element]] : 0));

  // The rig fills only inputs and reads only outputs, so the target and the finding are read on their way out.
  const allocated = [];
  const { device } = rig;
  const contents = [];
  const watching = {
    ...Object.fromEntries(
      ["free", "write", "read", "compile"].map((call) => [call, (...given) => device[call](...given)]),
    ),
    allocate: (sizeBytes) => allocated[allocated.push(device.allocate(sizeBytes)) - 1],
    async submit(launches) {
      await device.submit(launches);
      for (const [slot, sizeBytes] of [
        [2, Math.ceil(expected.byteLength / 4) * 4],
        [plan.indexCheck.slot, 4],
      ]) {
        contents.push(new Uint8Array(sizeBytes));
        await device.read(allocated[slot], 0, contents.at(-1));
      }
    },
  };
  await runPlan({ ...rig, device: watching }, plan, [source.data, Int32Array.of(0, start), target.data], []);
  const label = `${direction} ${type} [${shape}] axis ${axis} at ${start}`;
  expect(
    Buffer.compare(contents[0].subarray(0, expected.byteLength), new Uint8Array(expected.buffer)),
    label,
  ).toBe(0);
  const problem = plan.indexCheck.problem(new Uint32Array(contents[1].buffer)[0]);
  expect(problem, label).toEqual(
    inRange ? undefined : expect.stringContaining(`start ${start} is out of range`),
  );
  return plan;
}

describe.each(rigs)("a window on $name", (rig) => {
  const small = posing(rig, { limits: { maxBindingBytes: 1024 } });

  test.each(["read", "write"])("%s, at starts in and out of range", async (direction) => {
    for (const start of [0, 5, 6, 7, -1, 2 ** 31 - 1, -(2 ** 31)])
      await expectCopy(rig, { direction, type: "f32", shape: [3, 8, 12], axis: 1, length: 2, start });
  });

  test.each(["read", "write"])("%s, of narrow types and past the binding limit", async (direction) => {
    const layouts = [{ order: [1, 2, 0], reversed: [1], offset: 1 }, { reversed: [2] }];
    for (const start of [0, 251, 1001]) {
      await expectCopy(small, {
        direction,
        type: "i8",
        shape: [2, 1300, 3],
        axis: 1,
        length: 300,
        start,
        layouts,
      });
      await expectCopy(small, { direction, type: "f16", shape: [3, 1300], axis: 1, length: 600, start });
    }
  });
});

test("random windows", async () => {
  const random = seeded(1);
  const below = (count) => Math.floor(random() * count);
  const checking = rigs.find(({ name }) => name === "checking");
  for (let round = 0; round < 100; round++) {
    const shape = Array.from({ length: 1 + below(5) }, () => 1 + below(5));
    const axis = below(shape.length);
    const direction = ["read", "write"][below(2)];
    const layout = (isRead) => ({
      order: [...shape.keys()]
        .filter((at) => !isRead || at === axis || below(6) > 0)
        .sort(() => random() - 0.8),
      reversed: [below(8)],
      offset: below(3),
    });
    const pose = { ...(below(2) && DISCRETE), limits: { maxBindingBytes: [64, 2 ** 20][below(2)] } };
    await expectCopy(posing(checking, pose), {
      ...{ direction, shape, axis, length: 1 + below(shape[axis]), start: below(4) },
      type: Object.keys(STORAGE)[below(8)],
      layouts: [layout(direction === "read"), layout(direction === "write")],
    });
  }
});

test("the launch covers the window, and its kernel does not depend on the whole's length", () => {
  const [short, long] = [16, 4096].map((length) => {
    const [whole, window] = [denseView("f32", [8, length, 64]), denseView("f32", [8, 1, 64])];
    return planWindowCopy({ direction: "write", whole, window, axis: 1, start: START }, rigs[0].target).steps;
  });
  expect(long.map(({ program, grid }) => [program.key, grid])).toEqual([
    [short[0].program.key, short[0].grid],
  ]);
});
