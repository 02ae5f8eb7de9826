// The process that holds Bochs. `bochs.py` describes the messages.

import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { bochsPython } from "@samebit/drivers";

const REPLY_HEADER_BYTES = 24;

export class Bochs {
  #child = spawn(bochsPython(), [fileURLToPath(new URL("bochs.py", import.meta.url))], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  #chunks = this.#child.stdout[Symbol.asyncIterator]();

  constructor() {
    // If the process has ended, `run` learns it from the end of its output.
    this.#child.stdin.on("error", () => undefined);
    for (const handle of [this.#child, this.#child.stdin, this.#child.stdout]) handle.unref();
    process.on("exit", this.close);
  }

  /** Runs from `entry` to the first exception. Gives that, and the memory as it is then. */
  async run(memory, entry) {
    const { stdin, stdout } = this.#child;
    stdin.write(new Uint8Array(BigUint64Array.of(BigInt(memory.length), BigInt(entry)).buffer));
    stdin.write(memory);
    const reply = Buffer.alloc(REPLY_HEADER_BYTES + memory.length);
    stdout.ref();
    for (let at = 0; at < reply.length;) {
      const { done, value } = await this.#chunks.next();
      if (done) throw new Error("Bochs ended");
      at += value.copy(reply, at);
    }
    stdout.unref();
    const [vector, rip, faultAddress] = [0, 8, 16].map((at) => Number(reply.readBigUInt64LE(at)));
    return { vector, rip, faultAddress, memory: reply.subarray(REPLY_HEADER_BYTES) };
  }

  close = () => {
    process.off("exit", this.close);
    this.#child.kill("SIGKILL");
  };
}
