// CLBlast's SGEMM, with the parameters that it ships, through the system's OpenCL.

import koffi from "koffi";
import type { Setup, Task } from "../protocol.js";
import { asProduct, operandsOf, type Job, type Library } from "./library.js";

const DEVICE_TYPES = { cpu: [2], gpu: [4], any: [4, 2] };
const [DEVICE_NAME, READ_WRITE, COPY_HOST_POINTER] = [0x102b, 1, 32];
const [ROW_MAJOR, AS_IS, TRANSPOSED] = [101, 111, 112];
const MOST_PLATFORMS = 16;

type Native = (...given: unknown[]) => number | bigint;

/** Handles and sizes are `uint64`; `p` is a pointer, `i` an int and `f` a float. */
function bind(file: string): (result: "h" | "i", name: string, parameters: string) => Native {
  const library = koffi.load(file);
  const types: Record<string, string> = { h: "uint64", p: "void *", i: "int", f: "float" };
  const typeOf = (letter: string): string => types[letter] ?? "";
  return (result, name, parameters) => {
    const call = library.func(name, typeOf(result), Array.from(parameters, typeOf)) as Native;
    return (...given) => {
      const answer = call(...given);
      if (result === "i" ? answer !== 0 : !answer) throw new Error(`${name} gave ${answer.toString()}`);
      return answer;
    };
  };
}

export function open({ device: kind = "any" }: Setup): Library {
  const sgemm = bind("libclblast.so.1")("i", "CLBlastSgemm", "iiihhhfhhhhhhfhhhpp");
  const cl = bind("libOpenCL.so.1");
  const platforms = new BigUint64Array(MOST_PLATFORMS);
  cl("i", "clGetPlatformIDs", "ipp")(MOST_PLATFORMS, platforms, null);
  const device = new BigUint64Array(1);
  const getDevice = cl("i", "clGetDeviceIDs", "hhipp");
  const found = DEVICE_TYPES[kind].some((type) =>
    platforms.filter(Boolean).some((platform) => {
      try {
        return getDevice(platform, type, 1, device, null) === 0;
      } catch {
        return false;
      }
    }),
  );
  if (!found) throw new Error("no such OpenCL device");
  const name = Buffer.alloc(1024);
  cl("i", "clGetDeviceInfo", "hihpp")(device[0], DEVICE_NAME, name.length, name, null);
  const context = cl("h", "clCreateContext", "pipppp")(null, 1, device, null, null, null);
  const queue = cl("h", "clCreateCommandQueue", "hhhp")(context, device[0], 0, null);
  const createBuffer = cl("h", "clCreateBuffer", "hhhpp");

  function prepare(task: Task): Job {
    const { m, n, k, transposeA, transposeB } = asProduct(task);
    const result = new Float32Array(m * n);
    const buffers = [...operandsOf(task).map(({ values }) => values), result].map((values) =>
      createBuffer(context, READ_WRITE | COPY_HOST_POINTER, values.byteLength, values, null),
    );
    const [a, b, c] = buffers;
    const layout = [ROW_MAJOR, ...[transposeA, transposeB].map((on) => (on ? TRANSPOSED : AS_IS))];
    const matrices = [a, 0, transposeA ? m : k, b, 0, transposeB ? k : n, 0, c, 0, n];
    const finish = cl("i", "clFinish", "h");
    return {
      run: () => sgemm(...layout, m, n, k, 1, ...matrices, BigUint64Array.of(BigInt(queue)), null),
      finish: () => Promise.resolve(finish(queue)),
      read() {
        cl("i", "clEnqueueReadBuffer", "hhihhpipp")(queue, c, 1, 0, result.byteLength, result, 0, null, null);
        return Promise.resolve(result);
      },
      release: () => buffers.map((buffer) => cl("i", "clReleaseMemObject", "h")(buffer)),
    };
  }
  return { about: `untuned, ${name.toString("utf8", 0, name.indexOf(0))}`, prepare };
}
