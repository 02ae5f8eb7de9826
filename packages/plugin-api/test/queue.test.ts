import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { DeviceError, DeviceQueue } from "../src/index.js";

const open = (options = {}) => new DeviceQueue({ name: "toy", ...options });
const never = () => new Promise(() => undefined);
const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));
const outcome = (promise) => promise.catch((error) => error.code);
const raise = (code) => () => {
  throw new DeviceError(code, `a ${code}`);
};

afterEach(() => vi.useRealTimers());

describe("order", () => {
  test("an idle queue runs a command within the call, with no timer and no delay to its promise", async () => {
    vi.useFakeTimers();
    const queue = open({ timeoutMs: 100 });
    const events = [];
    void queue.add(() => events.push("ran")).then(() => events.push("resolved"));
    expect([events, queue.idle, vi.getTimerCount()]).toEqual([["ran"], true, 0]);
    await Promise.resolve();
    expect(events).toEqual(["ran", "resolved"]);
  });

  test("commands run one at a time, in order, up to the first final error", async () => {
    const step = fc.record({
      method: fc.constantFrom("add", "post", "after"),
      hops: fc.nat(3),
      error: fc.option(fc.constantFrom("driver", "device-lost"), { nil: undefined, freq: 2 }),
      pause: fc.boolean(),
    });
    const property = fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
      const queue = open();
      const [events, expected, results, expectedResults] = [[], [], [], []];
      let lost = false;
      for (const [at, { method, hops, error, pause }] of steps.entries()) {
        if (pause) await Promise.resolve();
        if (method === "after") {
          queue.after(() => events.push(`after ${at}`));
          expected.push(`after ${at}`);
          continue;
        }
        const end = () => (events.push(`end ${at}`), error ? raise(error)() : at);
        const later = async () => {
          for (let hop = 0; hop < hops; hop++) await Promise.resolve();
          return end();
        };
        const run = () => (events.push(`start ${at}`), hops > 0 ? later() : end());
        if (method === "add") {
          results.push(outcome(queue.add(run)));
          expectedResults.push(lost ? "device-lost" : (error ?? at));
        } else if (!queue.failure) queue.post(run);
        if (!lost) expected.push(`start ${at}`, `end ${at}`);
        lost ||= error === "device-lost" || (error !== undefined && method === "post");
      }
      await queue.close();
      expect(events).toEqual(expected);
      expect(await Promise.all(results)).toEqual(expectedResults);
      expect([queue.idle, queue.failure?.code]).toEqual([true, lost ? "device-lost" : undefined]);
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test("a command that a command or an action adds goes last, and runs once", async () => {
    const queue = open();
    const events = [];
    const note = (name) => async () => void events.push(name);
    queue.post(() => (queue.post(note("inner")), events.push("outer")));
    queue.after(() => queue.post(note("from the action")));
    queue.post(note("last"));
    await sleep(0);
    expect(events).toEqual(["outer", "inner", "last", "from the action"]);
  });

  test("watched work settles by itself, or with the queue's failure", async () => {
    const queue = open();
    const slow = outcome(queue.watch(never()));
    expect(await outcome(queue.watch(Promise.reject(new DeviceError("driver", "early"))))).toBe("driver");
    expect(await queue.watch(Promise.resolve(1))).toBe(1);
    queue.fail(new DeviceError("timeout", "late"));
    expect([await slow, await outcome(queue.watch(Promise.resolve(2)))]).toEqual(["timeout", "timeout"]);
  });

  test("a long backlog drains without overflowing the stack", async () => {
    const queue = open();
    let count = 0;
    queue.post(() => sleep(0));
    for (let at = 0; at < 200_000; at++) queue.post(() => count++);
    expect(await queue.add(() => count)).toBe(200_000);
  });
});

describe("failure", () => {
  test("the first one rejects all work, then and later, and is reported once", async () => {
    const onFailure = vi.fn();
    const queue = open({ onFailure });
    const [running, waiting] = [queue.add(() => sleep(1)), queue.add(() => 1)];
    const failure = new DeviceError("driver", "first");
    queue.fail(failure);
    queue.fail(new DeviceError("timeout", "second"));
    for (const work of [running, waiting, queue.add(() => 2)]) await expect(work).rejects.toBe(failure);
    expect(() => queue.post(() => 3)).toThrow(failure);
    await sleep(5);
    expect(onFailure.mock.calls).toEqual([[failure]]);
  });

  test("an error of another class loses the device, and is kept as the cause", async () => {
    const cause = new RangeError("a trap");
    await expect(open().add(() => Promise.reject(cause))).rejects.toMatchObject({
      code: "device-lost",
      message: "The toy device failed: a trap",
      cause,
    });
  });

  test("a command may fail its own queue, which leaves no timer", async () => {
    vi.useFakeTimers();
    const queue = open({ timeoutMs: 100 });
    const work = queue.add(() => (queue.fail(new DeviceError("kernel-fault", "a trap")), never()));
    expect([await outcome(work), vi.getTimerCount()]).toEqual(["kernel-fault", 0]);
  });
});

describe("timeout", () => {
  test("it bounds each command, not the whole queue, and leaves no timer behind", async () => {
    vi.useFakeTimers();
    const queue = open({ timeoutMs: 100 });
    const results = Promise.all([1, 2, 3].map((value) => queue.add(() => sleep(90).then(() => value))));
    await vi.advanceTimersByTimeAsync(270);
    expect([await results, vi.getTimerCount()]).toEqual([[1, 2, 3], 0]);

    const hung = Promise.all([queue.add(never), queue.add(() => 4)].map(outcome));
    await vi.advanceTimersByTimeAsync(99);
    expect(queue.failure).toBeUndefined();
    await vi.advanceTimersByTimeAsync(20);
    expect(await hung).toEqual(["timeout", "timeout"]);
    expect(queue.failure.message).toBe("The toy device finished nothing in 100 ms");
  });

  test("a program that holds the event loop past the bound still hears from the device", async () => {
    const turn = () => new Promise((resume) => setImmediate(resume));
    const work = open({ timeoutMs: 20 }).add(() => turn().then(turn));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60);
    await expect(work).resolves.toBeUndefined();
  });

  test.each([undefined, Infinity, 2 ** 33])("a bound of %s sets no timer", (timeoutMs) => {
    vi.useFakeTimers();
    void open({ timeoutMs }).add(never);
    expect(vi.getTimerCount()).toBe(0);
  });
});

describe("close", () => {
  test("it refuses new work at once, waits for commands and tracked work, and releases once", async () => {
    const queue = open();
    const events = [];
    queue.post(() => sleep(1).then(() => events.push("command")));
    const build = queue.track(sleep(10).then(() => (events.push("build"), raise("compile-failed")())));
    const closing = queue.close(() => void events.push("release"));
    expect(queue.close(() => void events.push("again"))).toBe(closing);
    expect(queue.closed).toBe(true);
    expect(() => queue.assertUsable()).toThrow("The toy device is closed");
    expect(await outcome(queue.add(() => events.push("late")))).toBe("closed");
    await closing;
    expect([events, await outcome(build)]).toEqual([["command", "build", "release"], "compile-failed"]);
  });

  test("a hung command holds it up only until the timeout", async () => {
    const queue = open({ timeoutMs: 2 });
    queue.post(never);
    let seen;
    await queue.close(() => void (seen = queue.failure.code));
    expect(seen).toBe("timeout");
  });
});

test.each(["resolve", "reject"])(
  "complete ends the running command, whose promise may still %s",
  async (how) => {
    const queue = open({ timeoutMs: 1000 });
    const [late, events] = [{}, []];
    const first = queue.add(() => new Promise((resolve, reject) => Object.assign(late, { resolve, reject })));
    const second = queue.add(() => {
      events.push("started");
      return sleep(5).then(() => "second");
    });
    queue.complete("early");
    expect(events).toEqual(["started"]);
    late[how](new Error("late"));
    expect(await Promise.all([first, second])).toEqual(["early", "second"]);
    expect([events, queue.idle, queue.failure]).toEqual([["started"], true, undefined]);
  },
);
