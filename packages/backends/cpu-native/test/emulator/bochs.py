# Runs memory images on Bochs's processor, in 64-bit mode with AVX-512, each until its first exception.
#
# A request is the image's size and the entry point, and then the image, whose page tables start at its first byte.
# The reply is the exception's vector, rip and cr2, and then the image. Numbers are 64 bits, little-endian.

import ctypes
import mmap
import os
import struct
import sys

# The module names two functions of glibc 2.38, which it calls only to read configuration files.
sys.setdlopenflags(os.RTLD_LAZY)

import bochscpu
import bochscpu.cpu
from bochscpu._bochscpu.memory import page_insert

PAGE_BYTES = 4096
CR4_OSFXSR, CR4_OSXMMEXCPT, CR4_OSXSAVE = 1 << 9, 1 << 10, 1 << 18
XCR0_UP_TO_AVX512 = 0xE7


def segment(selector, attributes):
    flat = bochscpu.Segment()
    flat.present, flat.selector, flat.base, flat.limit, flat.attr = True, selector, 0, 0xFFFFFFFF, attributes
    return flat


def initial_state(entry):
    state = bochscpu.State()
    bochscpu.cpu.set_long_mode(state)
    state.cr4 |= CR4_OSFXSR | CR4_OSXMMEXCPT | CR4_OSXSAVE
    state.xcr0 = XCR0_UP_TO_AVX512
    state.mxcsr, state.mxcsr_mask = 0x1F80, 0xFFFF
    state.cs = segment(8, 0x229B)
    state.ss = state.ds = state.es = segment(16, 0xC93)
    state.cr3, state.rflags, state.rip = 0, 2, entry
    return state


def stop(session, processor, vector, error_code):
    replies.write(struct.pack("<3Q", vector, session.cpu.rip, session.cpu.cr2))
    session.stop()


requests, replies = sys.stdin.buffer, sys.stdout.buffer
ram = mmap.mmap(-1, 1 << 30)
ram_address = ctypes.addressof(ctypes.c_char.from_buffer(ram))
inserted_bytes = 0
session, hook = bochscpu.Session(), bochscpu.Hook()
hook.exception = stop
# Bochs keeps decoded instructions, and does not see our writes to memory. The binding has no name for this function.
flush_instruction_caches = ctypes.CDLL(bochscpu._bochscpu.__file__)._Z12flushICachesv

while header := requests.read(16):
    size_bytes, entry = struct.unpack("<2Q", header)
    image = memoryview(ram)[:size_bytes]
    requests.readinto(image)
    while inserted_bytes < size_bytes:
        page_insert(inserted_bytes, ram_address + inserted_bytes)
        inserted_bytes += PAGE_BYTES
    session.cpu.state = initial_state(entry)
    flush_instruction_caches()
    session.run([hook])
    replies.write(image)
    replies.flush()

# The binding crashes when Python finalises it.
os._exit(0)
