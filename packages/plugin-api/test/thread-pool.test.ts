import { expect, test, vi } from "vitest";

test.for([
  [undefined, 3],
  ["8", 7],
  ["1", 1],
  ["many", 1],
])(
  "with a pool of %s threads, %i calls run at once, in order, and failures free their thread",
  async ([size, most]) => {
    const variables = { UV_THREADPOOL_SIZE: size };
    vi.doMock("@samebit/env-registry", () => ({ processEnvironment: () => ({ variables }) }));
    vi.resetModules();
    const { withPoolThread } = await import("../src/thread-pool.js");
    const ids = Array.from({ length: 12 }, (_, id) => id);
    for (let round = 0; round < 2; round++) {
      const [started, counts] = [[], []];
      let running = 0;
      const call = async (id) => {
        started.push(id);
        counts.push(++running);
        await new Promise((resume) => setImmediate(resume));
        running--;
        if (id % 2) throw new Error(`${id}`);
        return id;
      };
      const results = ids.map((id) => withPoolThread(() => call(id)).catch((error) => Number(error.message)));
      expect([await Promise.all(results), started, Math.max(...counts)]).toEqual([ids, ids, most]);
    }
  },
);
