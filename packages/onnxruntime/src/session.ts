import type { Runtime } from "@samebit/core";
import { loadModel, type ModelOutput, type ModelSource } from "@samebit/onnx";
import type { Backend, InferenceSession, InferenceSessionHandler, SessionHandler } from "onnxruntime-common";
import { leaseRuntime } from "./runtimes.js";
import { copyInto, inputOf, metadataOf, outputOf } from "./values.js";

export const BACKEND_NAME = "samebit";

export interface SamebitOptions {
  /**
   * Where sessions run. It stays the program's to close. By default, they share a runtime on the processor, which
   * closes when the last of them is released.
   */
  readonly runtime?: Runtime | undefined;
}

/** A session's options. Spread them to add others. */
export interface SamebitSessionOptions {
  readonly executionProviders: readonly ({ readonly name: "samebit" } & SamebitOptions)[];
}

/** The options that put a session on Samebit. */
export function samebit({ runtime }: SamebitOptions = {}): SamebitSessionOptions {
  return { executionProviders: [{ name: BACKEND_NAME, runtime }] };
}

async function externalDataOf(
  files: InferenceSession.SessionOptions["externalData"] = [],
): Promise<Record<string, ModelSource>> {
  const entries = files.map(async (file): Promise<[string, ModelSource]> => {
    const { path, data } = typeof file === "string" ? { path: file, data: file } : file;
    if (typeof data === "string" || ArrayBuffer.isView(data)) return [path, data];
    return [path, data instanceof Blob ? await data.arrayBuffer() : new Uint8Array(data)];
  });
  return Object.fromEntries(await Promise.all(entries));
}

async function createSession(
  source: string | Uint8Array,
  options: InferenceSession.SessionOptions = {},
): Promise<InferenceSessionHandler> {
  // onnxruntime has left only the providers that name this backend.
  const [provider] = options.executionProviders ?? [];
  const externalData = await externalDataOf(options.externalData);
  const lease = await leaseRuntime((provider as SamebitOptions | undefined)?.runtime);
  const model = await loadModel(lease.runtime, source, { externalData }).catch(async (error: unknown) => {
    await lease.release();
    throw error;
  });
  const runs = new Set<Promise<unknown>>();
  let releasing: Promise<void> | undefined;

  async function run(
    feeds: SessionHandler.FeedsType,
    fetches: SessionHandler.FetchesType,
  ): Promise<SessionHandler.ReturnType> {
    const inputs = Object.fromEntries(Object.entries(feeds).map(([name, tensor]) => [name, inputOf(tensor)]));
    const wanted = model.outputs.filter(({ name }) => Object.hasOwn(fetches, name));
    const isAll = wanted.length === model.outputs.length;
    const results = await model.run<ModelOutput>(
      inputs,
      isAll ? {} : { outputs: wanted.map(({ name }) => name) },
    );
    try {
      const outputs = wanted.map(async (info) => {
        const [result, target] = [await outputOf(info, results[info.name] ?? null), fetches[info.name]];
        return [info.name, target ? copyInto(target, result, info.name) : result] as const;
      });
      return Object.fromEntries(await Promise.all(outputs));
    } finally {
      for (const tensor of Object.values(results).flat()) tensor?.dispose();
    }
  }

  async function release(): Promise<void> {
    model.dispose();
    await Promise.allSettled(runs);
    await lease.release();
  }

  return {
    inputNames: model.inputs.map(({ name }) => name),
    outputNames: model.outputs.map(({ name }) => name),
    inputMetadata: model.inputs.map(metadataOf),
    outputMetadata: model.outputs.map(metadataOf),
    run(feeds, fetches) {
      const running = run(feeds, fetches).finally(() => runs.delete(running));
      runs.add(running);
      return running;
    },
    dispose: () => (releasing ??= release()),
    // SAMEBIT_PROFILE takes the place of onnxruntime's profiler.
    startProfiling: () => undefined,
    endProfiling: () => undefined,
  };
}

/** For the `registerBackend` of another copy of `onnxruntime-common`, under the name `samebit`. */
export const backend: Backend = {
  init: () => Promise.resolve(),
  createInferenceSessionHandler: createSession,
};
