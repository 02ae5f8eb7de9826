// Recognises the files that people mistake for an ONNX model.

import type { Bytes } from "./bytes.js";

const EXPORT = "Export the model to ONNX";

/** By the first bytes, read as Latin-1. */
const FORMATS: readonly (readonly [RegExp, string])[] = [
  [/^$/, "empty"],
  [/^version https:\/\/git-lfs/, "a Git LFS pointer. Run `git lfs pull` to get the model"],
  [
    /^(\xef\xbb\xbf)?\s*<[!?a-z]/i,
    "an HTML page. Use the address that downloads the file: on Hugging Face, /resolve/ and not /blob/",
  ],
  [/^.{4}ORTM/s, "in onnxruntime's own .ort format. Use the .onnx file that it was made from"],
  [/^.{4}\0{4}\{/s, `in the safetensors format, which holds weights and no graph. ${EXPORT}`],
  [/^.{4}TFL3/s, `a TensorFlow Lite model. ${EXPORT}`],
  [/^GGUF/, `in the GGUF format. ${EXPORT}`],
  [/^\x89HDF/, `in the HDF5 format, as from Keras. ${EXPORT}`],
  // eslint-disable-next-line no-control-regex -- these are binary signatures
  [/^PK\x03\x04/, "a zip archive, such as a PyTorch checkpoint. Unpack it, or export the model to ONNX"],
  // eslint-disable-next-line no-control-regex -- as above
  [/^\x1f\x8b/, "compressed with gzip. Unpack it first"],
  [/^\s*[{[]\s*["{]/, "JSON, such as a configuration or a server's error"],
];

/** Only for a file that failed to decode, since a model could begin with some of these by chance. */
export function otherFormat(file: Bytes): string | undefined {
  const head = String.fromCharCode(...file.subarray(0, 256));
  const found = FORMATS.find(([pattern]) => pattern.test(head));
  return found && `the file is not an ONNX model: it is ${found[1]}`;
}
