// The files of all-MiniLM-L6-v2, by Sentence Transformers, as converted to ONNX by Xenova. It runs in browsers too.

import { downloadFile, listFiles } from "@huggingface/hub";

const REPOSITORY = "Xenova/all-MiniLM-L6-v2";
/** A digest belongs to one set of weights. */
export const REVISION = "751bff37182d3f1213fa05d7196b954e230abad9";

export const FILE_NAMES = ["tokenizer.json", "tokenizer_config.json", "onnx/model.onnx"] as const;
export type FileName = (typeof FILE_NAMES)[number];

export interface DownloadOptions {
  /** The Hugging Face hub, or a mirror of it. */
  readonly hubUrl?: string | undefined;
  readonly onProgress: (doneBytes: number, totalBytes: number) => void;
  readonly save: (name: FileName, content: ReadableStream<Uint8Array>) => Promise<void>;
}

export async function download({
  hubUrl = "https://huggingface.co",
  onProgress,
  save,
}: DownloadOptions): Promise<void> {
  const place = { repo: REPOSITORY, revision: REVISION, hubUrl };
  const files = [];
  for await (const { path, size, oid = "" } of listFiles({ ...place, recursive: true })) {
    const name = FILE_NAMES.find((wanted) => wanted === path);
    if (name) files.push({ name, size, etag: oid });
  }
  if (files.length < FILE_NAMES.length) throw new Error(`${hubUrl} lacks some of ${FILE_NAMES.join(", ")}`);

  const totalBytes = files.reduce((total, { size }) => total + size, 0);
  let doneBytes = 0;
  for (const { name, size, etag } of files) {
    // The listing has told all that the client would otherwise ask about each file.
    const downloadInfo = { size, etag, url: `${hubUrl}/${REPOSITORY}/resolve/${REVISION}/${name}` };
    const blob = (await downloadFile({ ...place, path: name, downloadInfo })) as Blob;
    const endBytes = doneBytes + size;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        onProgress((doneBytes += chunk.length), totalBytes);
        controller.enqueue(chunk);
      },
      flush() {
        if (doneBytes !== endBytes) throw new Error(`${hubUrl} did not send the ${size} bytes of ${name}`);
      },
    });
    await save(name, blob.stream().pipeThrough(counter));
  }
}
