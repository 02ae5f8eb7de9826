// What tuning has found on one device. It is read once, when the device opens, because `matmul` cannot wait.
// It only orders candidates by name, so a stale or foreign entry can cost time and nothing else.

import type { CacheKey } from "@samebit/disk-cache";
import { MATMUL_GENERATOR_VERSION, matmulSwitches, type Target } from "@samebit/generators";
import { hostSwitches, type Host } from "../host.js";
import { SHIPPED } from "./shipped-tuning.js";

export interface Finding {
  /** The candidates that gave the right result, fastest first. */
  readonly ranking: readonly string[];
  /** Those that gave a wrong one. */
  readonly wrong: readonly string[];
}

const isNames = (value: unknown): boolean =>
  Array.isArray(value) && value.every((name) => typeof name === "string");

function parse(bytes: Uint8Array | undefined): [string, Finding][] {
  try {
    const stored = JSON.parse(new TextDecoder().decode(bytes)) as Record<string, Partial<Finding> | null>;
    return Object.entries(stored).filter(
      (pair): pair is [string, Finding] => isNames(pair[1]?.ranking) && isNames(pair[1]?.wrong),
    );
  } catch {
    return [];
  }
}

export class TuningTable {
  /** Rises with each change, for whoever remembers a choice. */
  revision = 0;

  readonly #host: Host;
  readonly #key: CacheKey;
  /** By the policy's state and the shape class. */
  readonly #findings = new Map<string, Finding>();
  /** Winners by shape class. They were measured with no grant, and stand only where nothing is in the cache. */
  readonly #shipped: Readonly<Record<string, string>>;

  constructor(host: Host, { capabilities, arithmetic, registered }: Target) {
    const { name, driver } = capabilities;
    const fields = {
      capabilities: JSON.stringify(capabilities),
      arithmetic: JSON.stringify(arithmetic),
      registered: JSON.stringify(registered.map((kernel) => kernel.name)),
      switches: JSON.stringify(host.environment.read(matmulSwitches)),
      generator: String(MATMUL_GENERATOR_VERSION),
    };
    const shipped = SHIPPED.find(
      (one) => one.name === name && one.driver === driver && one.generator === MATMUL_GENERATOR_VERSION,
    );
    this.#host = host;
    this.#key = { kind: "tuning", fields, label: name };
    this.#shipped = host.environment.read(hostSwitches).precompiled ? (shipped?.winners ?? {}) : {};
  }

  async load(): Promise<void> {
    for (const [key, finding] of parse(await this.#host.cache.get(this.#key)))
      this.#findings.set(key, finding);
    this.revision++;
  }

  find(policyKey: string, shapeKey: string): Finding | undefined {
    return this.#findings.get(`${shapeKey} ${policyKey}`);
  }

  shippedWinner(shapeKey: string): string | undefined {
    return this.#shipped[shapeKey];
  }

  /** Resolves to whether it reached the disk. What other processes have stored since the opening is kept. */
  async record(policyKey: string, shapeKey: string, finding: Finding): Promise<boolean> {
    await this.load();
    this.#findings.set(`${shapeKey} ${policyKey}`, finding);
    this.revision++;
    const text = JSON.stringify(Object.fromEntries(this.#findings));
    return this.#host.cache.put(this.#key, new TextEncoder().encode(text));
  }
}
