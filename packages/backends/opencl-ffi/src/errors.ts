// OpenCL's status codes, as typed errors.

import { DeviceError, type DeviceErrorCode } from "@samebit/plugin-api";

/** Codes −1 to −19. */
const RUNTIME_ERRORS = `DEVICE_NOT_FOUND DEVICE_NOT_AVAILABLE COMPILER_NOT_AVAILABLE
  MEM_OBJECT_ALLOCATION_FAILURE OUT_OF_RESOURCES OUT_OF_HOST_MEMORY PROFILING_INFO_NOT_AVAILABLE
  MEM_COPY_OVERLAP IMAGE_FORMAT_MISMATCH IMAGE_FORMAT_NOT_SUPPORTED BUILD_PROGRAM_FAILURE MAP_FAILURE
  MISALIGNED_SUB_BUFFER_OFFSET EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST COMPILE_PROGRAM_FAILURE
  LINKER_NOT_AVAILABLE LINK_PROGRAM_FAILURE DEVICE_PARTITION_FAILED KERNEL_ARG_INFO_NOT_AVAILABLE`;

/** Codes −30 to −68, each after `INVALID_`. */
const INVALID_ARGUMENTS = `VALUE DEVICE_TYPE PLATFORM DEVICE CONTEXT QUEUE_PROPERTIES COMMAND_QUEUE HOST_PTR
  MEM_OBJECT IMAGE_FORMAT_DESCRIPTOR IMAGE_SIZE SAMPLER BINARY BUILD_OPTIONS PROGRAM PROGRAM_EXECUTABLE
  KERNEL_NAME KERNEL_DEFINITION KERNEL ARG_INDEX ARG_VALUE ARG_SIZE KERNEL_ARGS WORK_DIMENSION
  WORK_GROUP_SIZE WORK_ITEM_SIZE GLOBAL_OFFSET EVENT_WAIT_LIST EVENT OPERATION GL_OBJECT BUFFER_SIZE
  MIP_LEVEL GLOBAL_WORK_SIZE PROPERTY IMAGE_DESCRIPTOR COMPILER_OPTIONS LINKER_OPTIONS
  DEVICE_PARTITION_COUNT`;

export function statusName(status: number): string {
  const runtime = RUNTIME_ERRORS.split(/\s+/)[-1 - status];
  const invalid = INVALID_ARGUMENTS.split(/\s+/)[-30 - status];
  if (runtime) return `CL_${runtime} (${status})`;
  return invalid ? `CL_INVALID_${invalid} (${status})` : `code ${status}`;
}

function codeOf(name: string): DeviceErrorCode {
  if (/ALLOCATION_FAILURE|OUT_OF_HOST_MEMORY|INVALID_BUFFER_SIZE/.test(name)) return "out-of-memory";
  // After a fault, NVIDIA's driver calls the queue invalid.
  return /DEVICE_NOT_AVAILABLE|INVALID_COMMAND_QUEUE/.test(name) ? "device-lost" : "driver";
}

export function statusError(call: string, status: number, launchIndex?: number): DeviceError {
  const name = statusName(status);
  return new DeviceError(codeOf(name), `${call} failed with ${name}`, { launchIndex });
}

export function check(call: string, status: number): void {
  if (status !== 0) throw statusError(call, status);
}

/** Makes an object with a call that gives its status through its last argument. */
export function create<T>(call: string, make: (status: Int32Array) => T): T {
  const status = new Int32Array(1);
  const made = make(status);
  check(call, status[0] ?? 0);
  return made;
}
