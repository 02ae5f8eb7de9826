// Node has one small pool of threads for slow native calls, file operations and waits for a device.

import { processEnvironment } from "@samebit/env-registry";

const USUAL_POOL_SIZE = 4;

let running = 0;
const waiting: (() => void)[] = [];

function maxRunning(): number {
  const size = Number.parseInt(processEnvironment().variables["UV_THREADPOOL_SIZE"] ?? `${USUAL_POOL_SIZE}`);
  return size > 1 ? size - 1 : 1;
}

/**
 * Starts a call that holds a thread of Node's pool for long, such as a driver's compiler. Such calls run side
 * by side on all threads but one, which stays free for other work. The rest wait in order.
 */
export async function withPoolThread<T>(call: () => Promise<T>): Promise<T> {
  if (running < maxRunning()) running++;
  else await new Promise<void>((start) => waiting.push(start));
  try {
    return await call();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running--;
  }
}
