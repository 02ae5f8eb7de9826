// The runtime's machine code, seen from kernels that are assembled by hand.

import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { functionAt } from "../src/system/library.js";
import { mapCode } from "../src/system/pages.js";
import { startThread } from "../src/system/threads.js";
import { Assembler, gpr, Label, memory, RAX, RCX, RDI, RDX, RSI, RSP } from "../src/x64/assembler/index.js";
import { costly, download, hasDevice, launchOf, onLinux, open, STRICT, upload } from "./devices.js";
import { churn, churned } from "./kernels.js";

vi.mock("../src/system/threads.js", { spy: true });

const [q, d] = [(number) => gpr(number, 64), (number) => gpr(number, 32)];

function assemble(write) {
  const assembler = new Assembler();
  write((...instruction) => assembler.emit(...instruction), assembler);
  assembler.emit("ret");
  return assembler.finish();
}

/** A compiler whose every kernel stores to each workgroup's word, given its address in rax, and then clobbers all registers. */
const storing = (store) => () => ({
  scratchBytes: 64,
  statistics: {},
  code: assemble((emit, assembler) => {
    const next = new Label();
    assembler.bind(next);
    emit("mov", q(RAX), memory(RDI));
    emit("lea", q(RAX), memory(RAX, 0, { index: RDX, scale: 4 }));
    store(emit);
    emit("inc", d(RDX));
    emit("cmp", d(RDX), d(RCX));
    emit("jb", next);
    for (let number = 0; number < 16; number++) if (number !== RSP) emit("mov", q(number), -1);
  }),
});

async function wordsOf(device, pipeline, count) {
  const x = upload(device, new Uint32Array(count));
  void device.submit([launchOf(pipeline, [x], [1], [count, 1, 1])]);
  return download(device, x);
}

async function expectWorking(device) {
  const words = await wordsOf(device, costly(await device.compile(churn, STRICT)), 1000);
  expect(new Set(words)).toEqual(new Set([churned(0, 1)]));
}

describe.runIf(onLinux)("on Linux", () => {
  test.for([0, 3])(
    "with %i threads, kernels get our floating-point mode and the caller keeps its own",
    async (threads) => {
      const setMode = functionAt(mapCode(assemble((emit) => emit("vldmxcsr", memory(RDI)))), 1);
      const storeMode = functionAt(mapCode(assemble((emit) => emit("vstmxcsr", memory(RDI)))), 1);
      const device = await open({ threads, compile: storing((emit) => emit("vstmxcsr", memory(RAX))) });
      const pipeline = await device.compile(churn, STRICT);
      // Subnormals are flushed and read as zero, and rounding is upwards. A new thread inherits that.
      const [foreign, after] = [Uint32Array.of(0xdfc0), new Uint32Array(1)];
      onTestFinished(() => setMode(Uint32Array.of(0x1f80)));
      setMode(foreign);
      const modes = [
        ...(await wordsOf(device, pipeline, 4)),
        ...(await wordsOf(device, costly(pipeline), 100)),
      ];
      storeMode(after);
      expect(new Set(modes)).toEqual(new Set([0x1f80]));
      // The low bits are flags, which JavaScript's own arithmetic raises.
      expect(after[0] >> 6).toBe(foreign[0] >> 6);
    },
  );

  test("threads start as launches want them, sleep when idle, and end with their device", async () => {
    const before = new Set(readdirSync("/proc/self/task"));
    const ours = () => readdirSync("/proc/self/task").filter((id) => !before.has(id));
    const device = await open({ threads: 6 });
    const pipeline = await device.compile(churn, STRICT);
    const counts = [];
    for (const [chosen, workgroups] of [
      [pipeline, 50],
      [costly(pipeline), 3],
      [costly(pipeline), 50],
    ]) {
      await wordsOf(device, chosen, workgroups);
      counts.push(ours().length);
    }
    expect(counts).toEqual([1, 3, 6]);

    const status = (id) => readFileSync(`/proc/self/task/${id}/status`, "utf8");
    const asleep = () => vi.waitUntil(() => ours().every((id) => /^State:\s+S/m.test(status(id))), 60_000);
    const switches = () =>
      ours().map((id) =>
        status(id)
          .match(/ctxt_switches:.*/g)
          .join(),
      );
    await asleep();
    const idle = switches();
    await sleep(100);
    expect(switches()).toEqual(idle);
    await wordsOf(device, costly(pipeline), 2);
    await asleep();
    expect(switches().filter((text, at) => text !== idle[at]).length).toBeLessThanOrEqual(2);

    await device.close();
    await vi.waitUntil(() => ours().length === 0, 60_000);
  });
});

describe.runIf(hasDevice)("threads", () => {
  const actual = vi.importActual("../src/system/threads.js");

  /** The next devices' threads are started by `start`, which is given each one's number and the real function. */
  async function startingWith(start) {
    const real = (await actual).startThread;
    let count = 0;
    vi.mocked(startThread).mockImplementation((...setup) => start(count++, setup, real));
    onTestFinished(() => vi.mocked(startThread).mockReset());
  }

  test("each claims runs of neighbours, in scratch memory of its own", async () => {
    const device = await open({ threads: 4, compile: storing((emit) => emit("mov", memory(RAX), d(RSI))) });
    const scratches = await wordsOf(device, costly(await device.compile(churn, STRICT)), 2 ** 20);
    expect([...new Set(scratches)].map((address) => address % 64)).toSatisfy(
      (rests) => rests.length <= 4 && rests.every((rest) => rest === 0),
    );
    expect(scratches.filter((address, at) => address !== scratches[at - 1]).length).toBeLessThan(200);
  });

  test("one that never comes holds up no launch", async () => {
    const doNothing = mapCode(assemble(() => {}));
    await startingWith((number, setup, real) => real(...(number % 2 ? setup.with(1, doNothing) : setup)));
    await expectWorking(await open({ threads: 4 }));
  });

  test.for([0, 1])("where the system gives only %i, the device says so and works", async (most) => {
    await startingWith((number, setup, real) => (number < most ? real(...setup) : false));
    const lines = [];
    await expectWorking(await open({ threads: 4, log: (...line) => lines.push(line) }));
    expect(lines).toEqual([["warn", `The system gave the native device ${most} of its 4 threads`]]);
  });

  test("a debugger meets one", async () => {
    vi.mocked(startThread).mockClear();
    await expectWorking(await open({ threads: 4, debug: true }));
    expect(startThread).toHaveBeenCalledTimes(1);
  });
});
