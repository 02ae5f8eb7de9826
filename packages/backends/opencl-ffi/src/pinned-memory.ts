// Host memory that the driver allocates, and so can lock in place. NVIDIA's driver makes a read into any
// other memory block until the queue has reached it, which would hold the event loop past every timeout.

import { CL, type Driver, type Handle } from "./driver.js";
import { blockAt, LARGEST_POOLED_BYTES, type BlockSource, type HostBlock } from "./staging.js";
import { create } from "./errors.js";

/** `queue` must be used for nothing else, since mapping waits for all that it holds. */
export function pinnedBlocks(cl: Driver, context: Handle, queue: Handle): BlockSource {
  function allocate(sizeBytes: number): HostBlock {
    const buffer = create("clCreateBuffer", (status) =>
      cl.clCreateBuffer(context, CL.MEM_READ_WRITE | CL.MEM_ALLOC_HOST_PTR, sizeBytes, null, status),
    );
    try {
      const access = CL.MAP_READ | CL.MAP_WRITE;
      const address = create("clEnqueueMapBuffer", (status) =>
        cl.clEnqueueMapBuffer(queue, buffer, 1, access, 0, sizeBytes, 0, null, null, status),
      );
      return blockAt(address, sizeBytes, () => {
        cl.clEnqueueUnmapMemObject(queue, buffer, address, 0, null, null);
        cl.clFlush(queue);
        cl.clReleaseMemObject(buffer);
      });
    } catch (error) {
      cl.clReleaseMemObject(buffer);
      throw error;
    }
  }
  // Locking pages is slow, so there is room for an idle block of every size.
  return { allocate, maxIdleBytes: 2 * LARGEST_POOLED_BYTES };
}
