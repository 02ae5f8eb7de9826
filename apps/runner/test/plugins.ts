// Backends that are wrong on purpose. Each is the CPU plugin with one fault, in a module for `--plugin`.

import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { write } from "./cli.js";

const cpuUrl = pathToFileURL(createRequire(import.meta.url).resolve("@samebit/cpu-reference")).href;
const ownProductUrl = new URL(
  "../../../packages/backends/cpu-reference/test/own-product.js",
  import.meta.url,
);

/** `change` is the source of a function from the real device to the methods that replace its own. */
export function faultyPlugin(name, change, adapterName = name) {
  const source = `
    import { cpu } from ${JSON.stringify(cpuUrl)};
    import { ownProduct } from ${JSON.stringify(ownProductUrl.href)};
    const real = cpu();
    const methods = ["allocate", "free", "write", "read", "compile", "source", "submit", "close"];
    async function open(adapter, options) {
      const device = await adapter.open(options);
      const bound = Object.fromEntries(methods.map((method) => [method, device[method].bind(device)]));
      return { ...bound, ...(${change})(device) };
    }
    async function probe(context) {
      const [adapter] = (await real.probe(context)).adapters;
      const capabilities = { ...adapter.capabilities, name: ${JSON.stringify(adapterName)} };
      return { available: true, adapters: [{ capabilities, open: (options) => open(adapter, options) }] };
    }
    export default () => ({ contractVersion: real.contractVersion, name: "${name}", probe });`;
  return write(`${name}.mjs`, source);
}

/** `probe` is the body of its probe. */
export function barePlugin(name, probe, contractVersion = 1) {
  const source = `export default { contractVersion: ${contractVersion}, name: "${name}", async probe() { ${probe} } };`;
  return write(`${name}.mjs`, source);
}

export const ONLY_CPU = { SAMEBIT_DISABLE_BACKENDS: "vulkan,opencl,webgpu,native" };
