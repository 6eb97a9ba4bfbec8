#!/usr/bin/env python3
"""Prints the kernels that an arm64 libmetal_plugin.dylib registers, as a table for kernels/.

It runs the library's own TF_InitKernel in an emulator, and answers its calls to TensorFlow.
Needs `pip install lief unicorn`. It reads 0.8.0 and later; 0.6.0 is linked another way.
"""

import struct
import sys

import lief
from unicorn import UC_ARCH_ARM64, UC_HOOK_CODE, UC_MODE_ARM, Uc
from unicorn.arm64_const import UC_ARM64_REG_LR, UC_ARM64_REG_SP, UC_ARM64_REG_X0, UC_CPU_ARM64_MAX

BASE, STUBS, HEAP, STACK, SIZE = 0x1000000, 0x40000000, 0x50000000, 0x70000000, 0x1000000
RETURN, RETURN_ONE = bytes.fromhex("c0035fd6"), bytes.fromhex("20008052c0035fd6")
TYPES = {
    1: "float32",
    2: "float64",
    3: "int32",
    4: "uint8",
    5: "int16",
    6: "int8",
    9: "int64",
    10: "bool",
    14: "bfloat16",
    19: "float16",
    22: "uint32",
    23: "uint64",
}

library = lief.MachO.parse(sys.argv[1]).at(0)
own = {symbol.name: BASE + symbol.value for symbol in library.symbols if symbol.value}
cpu = Uc(UC_ARCH_ARM64, UC_MODE_ARM)
cpu.ctl_set_cpu_model(UC_CPU_ARM64_MAX)
imports: dict[str, int] = {}
builders: dict[int, tuple[str, list[str], list[str]]] = {}
kernels = []
heap_top = HEAP


def put(address: int, value: int) -> None:
    cpu.mem_write(address, struct.pack("<Q", value))


def text(address: int) -> str:
    return bytes(cpu.mem_read(address, 256)).split(b"\0")[0].decode()


def allocate(size: int) -> int:
    global heap_top
    start, heap_top = heap_top, heap_top + ((size + 31) & ~15)
    return start


def load() -> None:
    for start in (BASE, STUBS, HEAP, STACK):
        cpu.mem_map(start, SIZE)
    for segment in library.segments:
        if segment.name != "__LINKEDIT":
            cpu.mem_write(BASE + segment.virtual_address, bytes(segment.content))
    for rebase in library.relocations:
        put(
            BASE + rebase.address,
            BASE + struct.unpack("<Q", cpu.mem_read(BASE + rebase.address, 8))[0],
        )
    for binding in library.dyld_info.bindings:
        name = binding.symbol.name
        if name not in own:
            cpu.mem_write(imports.setdefault(name, STUBS + 256 * (len(imports) + 1)), RETURN)
        put(BASE + binding.address, (own.get(name) or imports[name]) + binding.addend)
    for name in own.keys() & {"___isPlatformVersionAtLeast", "___isOSVersionAtLeast"}:
        cpu.mem_write(own[name], RETURN_ONE)  # the newest macOS


def answer(name: str, a: int, b: int, c: int) -> int:
    if name in ("__Znwm", "__Znam", "_malloc", "_TF_NewStatus", "_TF_NewKernelBuilder"):
        made = allocate(16 if name.startswith("_TF") else a)
        if name == "_TF_NewKernelBuilder":
            builders[made] = (text(a), [], [])
        return made
    if name == "_TF_KernelBuilder_TypeConstraint":
        builders[a][1].append(f"{text(b)}={TYPES[c & 0xFFFFFFFF]}")
    elif name == "_TF_KernelBuilder_HostMemory":
        builders[a][2].append(text(b))
    elif name == "_TF_RegisterKernelBuilder":
        kernels.append(builders[b])
    elif name in ("_memcpy", "_memmove"):
        cpu.mem_write(a, bytes(cpu.mem_read(b, c)))
    elif name == "_strlen":
        return len(text(a))
    return {"_TF_GetCode": 0, "___cxa_guard_acquire": 1}.get(name, a)


load()
names = {address: name for name, address in imports.items()}
cpu.hook_add(
    UC_HOOK_CODE,
    begin=STUBS + 256,
    end=STUBS + SIZE,
    callback=lambda _, address, *__: cpu.reg_write(
        UC_ARM64_REG_X0,
        answer(names[address], *(cpu.reg_read(UC_ARM64_REG_X0 + i) for i in range(3))),
    ),
)
cpu.reg_write(UC_ARM64_REG_SP, STACK + SIZE - 256)
cpu.reg_write(UC_ARM64_REG_LR, STUBS)
cpu.emu_start(own["_TF_InitKernel"], STUBS)
print("op", "types", "host_memory", sep="\t")
for op, types, on_host in sorted(kernels):
    print(op, " ".join(types), " ".join(on_host), sep="\t")
