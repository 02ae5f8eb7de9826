export const isModel = (path: string | undefined): path is `${string}.onnx` => /\.onnx$/i.test(path ?? "");
