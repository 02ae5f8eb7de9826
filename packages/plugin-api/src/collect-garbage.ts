// The collector cannot feel memory that lies outside the JavaScript heap, so whoever holds much of it must ask.

/** Node's modules come from `getBuiltinModule`, which bundlers leave alone. */
const node = (globalThis as Partial<typeof globalThis>).process;

let collector: (() => void) | undefined;

/** The flag gives `gc` to contexts that are made while it is on, so the program's own globals stay as they are. */
function findCollector(): typeof collector {
  if (!node) return undefined;
  const [v8, vm] = [node.getBuiltinModule("node:v8"), node.getBuiltinModule("node:vm")];
  const find = (): typeof collector => vm.runInNewContext("globalThis.gc") as typeof collector;
  const exposed = find();
  if (exposed) return exposed;
  v8.setFlagsFromString("--expose-gc");
  const found = find();
  v8.setFlagsFromString("--no-expose-gc");
  return found;
}

/** V8 starts to collect once array buffers have grown by 64 MiB. One that is never touched takes no real memory. */
function provokeCollection(): void {
  try {
    new ArrayBuffer(2 ** 27);
  } catch {
    // The engine has collected before giving up.
  }
}

/** Runs a full collection in Node. In a browser it can only prompt one. */
export function collectGarbage(): void {
  (collector ??= findCollector() ?? provokeCollection)();
}
