"""Made-up profiles, shaped like real ones: long mangled names, and few functions that ran."""

import hashlib
import struct
import zlib
from array import array
from dataclasses import dataclass
from pathlib import Path
from random import Random

WORDS = "std llvm vector map string parse node iterator alloc detail visit impl tree hash".split()
UNIT_FUNCTIONS = 200  # In one object file, which has one compressed chunk of names.
SHARE_THAT_RUNS = 0.12

RAW_MAGIC, RAW_VERSION, IR_FLAG = 0xFF6C70726F667281, 10, 1 << 56
RAW_RECORD = struct.Struct("<QQqqQQIHHHxxI")
GCDA_MAGIC, GCC_12 = 0x67636461, int.from_bytes(b"B22*", "big")
TAG_FUNCTION, TAG_ARCS, TAG_SUMMARY = 0x01000000, 0x01A10000, 0xA1000000


@dataclass(frozen=True)
class Function:
    name: str
    name_hash: int
    shape_hash: int
    counters: int
    call_sites: int
    heat: int  # 0 if it never runs


@dataclass(frozen=True)
class Unit:
    functions: list[Function]
    packed_names: bytes


def mangled_name(rng: Random, serial: int) -> str:
    parts = [*rng.choices(WORDS, k=rng.randint(4, 28)), f"f{serial}"]
    return "_ZN" + "".join(f"{len(part)}{part}" for part in parts) + "Ev"


def make_function(rng: Random, serial: int, has_values: bool) -> Function:
    name = mangled_name(rng, serial)
    return Function(
        name,
        name_hash=int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little"),
        shape_hash=rng.getrandbits(60),
        counters=1 + int(rng.expovariate(1 / 6)),
        call_sites=rng.randint(1, 3) if has_values and rng.random() < 0.3 else 0,
        heat=1 << rng.randint(1, 20) if rng.random() < SHARE_THAT_RUNS else 0,
    )


def uleb(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + uleb(number >> 7)


def make_units(rng: Random, count: int, has_values: bool, first_serial: int = 0) -> list[Unit]:
    units = []
    for first in range(0, count, UNIT_FUNCTIONS):
        serials = range(first_serial + first, first_serial + min(first + UNIT_FUNCTIONS, count))
        functions = [make_function(rng, serial, has_values) for serial in serials]
        names = "\1".join(function.name for function in functions).encode()
        packed = zlib.compress(names)
        units.append(Unit(functions, uleb(len(names)) + uleb(len(packed)) + packed))
    return units


def counts_of(rng: Random, function: Function) -> list[int]:
    if not function.heat:
        return [0] * function.counters
    return [int(function.heat * rng.random() ** 2) for _ in range(function.counters)]


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def value_block(rng: Random, function: Function, addresses: range) -> bytes:
    sizes = [rng.randint(1, 4) if function.heat else 0 for _ in range(function.call_sites)]
    body = struct.pack("<II", 0, len(sizes)) + padded(bytes(sizes))
    for size in sizes:
        for callee in rng.sample(range(6), size):  # Of a few that are the same in every run.
            address = addresses[(function.name_hash + callee) % len(addresses)]
            body += struct.pack("<QQ", address, rng.randint(1, function.heat))
    return struct.pack("<II", 8 + len(body), 1) + body


def write_raw(path: Path, rng: Random, units: list[Unit], is_ir: bool) -> None:
    """One run. An IR build records addresses, which move from run to run."""
    functions = [function for unit in units for function in unit.functions]
    base = rng.getrandbits(28) << 16
    addresses = range(base, base + 64 * len(functions), 64)
    records, counters, values = bytearray(), array("Q"), bytearray()
    for function, address in zip(functions, addresses):
        pointer = 8 * len(counters) - len(records)
        fields = (pointer, 0, address if is_ir else 0, 0, function.counters, function.call_sites)
        records += RAW_RECORD.pack(function.name_hash, function.shape_hash, *fields, 0, 0, 0)
        counters.extend(counts_of(rng, function))
        if function.call_sites:
            values += value_block(rng, function, addresses)
    names = b"".join(unit.packed_names for unit in units)
    version = RAW_VERSION | (IR_FLAG if is_ir else 0)
    sizes = (0, len(functions), 0, len(counters), 0, 0, 0, len(names))
    header = struct.pack("<16Q", RAW_MAGIC, version, *sizes, 0, 0, 0, 0, 0, 2)
    path.write_bytes(header + records + counters.tobytes() + padded(names) + values)


def write_runs(folder: Path, rng: Random, runs: int, functions: int, is_ir: bool) -> None:
    """Runs of one program."""
    units = make_units(rng, functions, is_ir)
    for i in range(runs):
        write_raw(folder / f"{i:04}.profraw", rng, units, is_ir)


def write_suite(folder: Path, rng: Random, programs: int, functions: int, is_ir: bool) -> None:
    """A run of each of several programs, which link most of one library and some own code."""
    library = make_units(rng, functions, is_ir)
    for i in range(programs):
        own = make_units(rng, 1 + functions // 50, is_ir, first_serial=(i + 1) * functions)
        linked = rng.sample(library, len(library) * 4 // 5)
        write_raw(folder / f"{i:04}.profraw", rng, own + linked, is_ir)


def write_traces(path: Path, rng: Random, traces: int, functions: int) -> None:
    """A text profile of runs that start alike, and then each use a few of many features."""
    names = [mangled_name(rng, serial) for serial in range(functions)]
    features = [names[i::100] for i in range(100)]
    lines = [":ir", ":temporal_prof_traces", str(traces), str(traces)]
    for _ in range(traces):
        used = features[:5] + rng.sample(features[5:], 15)
        lines += ["1", ",".join(name for feature in used for name in feature)]
    path.write_text("\n".join(lines) + "\n" + "".join(f"{name}\n1\n1\n1\n\n" for name in names))


def sample_body(shape: Random, rng: Random, names: list[str], depth: int) -> tuple[int, list[str]]:
    """Its total and its lines. shape decides what is the same in every profile."""
    total, lines, indent = 0, [], " " * depth
    for offset in range(1, shape.randint(3, 20)):
        count, callee, choice = rng.randint(1, 5000), shape.choice(names), shape.random()
        if choice < 0.15 and depth < 4:
            count, inlined = sample_body(shape, rng, names, depth + 1)
            lines += [f"{indent}{offset}: {callee}:{count}", *inlined]
        else:
            lines.append(f"{indent}{offset}: {count}" + f" {callee}:{count}" * (choice > 0.85))
        total += count
    return total, lines


def write_samples(folder: Path, rng: Random, profiles: int, functions: int) -> None:
    names = [mangled_name(rng, serial) for serial in range(functions)]
    for i in range(profiles):
        with (folder / f"{i:04}.txt").open("w") as out:
            for name in rng.sample(names, functions * 4 // 5):
                total, lines = sample_body(Random(name), rng, names, 1)
                print(f"{name}:{total}:{rng.randint(0, 999)}", *lines, sep="\n", file=out)


def write_gcda_folders(folder: Path, rng: Random, runs: int, objects: int) -> None:
    units = make_units(rng, objects * UNIT_FUNCTIONS, has_values=False)
    for run in range(runs):
        (folder / f"{run:04}").mkdir()
        for number, unit in enumerate(units):
            data = struct.pack("<8I", GCDA_MAGIC, GCC_12, number, number, TAG_SUMMARY, 8, 1, 1000)
            for ident, function in enumerate(unit.functions, 1):
                counts = counts_of(rng, function)
                stored = array("Q", counts).tobytes() if any(counts) else b""
                data += struct.pack("<5I", TAG_FUNCTION, 12, ident, ident, function.counters)
                data += struct.pack("<Ii", TAG_ARCS, len(stored) or -8 * len(counts)) + stored
            (folder / f"{run:04}" / f"{number}.gcda").write_bytes(data + bytes(4))
