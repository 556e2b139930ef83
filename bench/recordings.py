"""A large recording with branch records, for a machine whose CPU has none.

Valgrind lists the instructions that the Lua interpreter really runs. Each sample is a random
stretch of the branches that were taken, laid out as `perf record -b` would write it.
"""

import random
import struct
import subprocess
from pathlib import Path

import real

SCRIPT = Path(__file__).resolve().with_name("work.lua")
LUA_FLAGS = ["-O2", "-DLUA_USE_POSIX"]
TRACED_ROUNDS = 5
DEPTH = 32  # As on Intel's CPUs since Skylake.
BRANCH = struct.Struct("<3Q")
PREDICTED = 2
PROCESS = struct.pack("<2I", 100, 100)
HEADER_SIZE, ATTRIBUTE_SIZE = 104, 128
COMM, SAMPLE, MMAP2 = 3, 9, 10
IN_USER_CODE = 2


def lua_sources(work: Path) -> list[Path]:
    source = real.fetch_source(work / "lua", "lua5.4", "--skip-patches")
    return sorted(path for path in (source / "src").glob("*.c") if path.name != "luac.c")


def trace_branches(program: Path) -> bytes:
    """Newest first, as in a sample."""
    bare = program.with_name("bare")  # Valgrind may not know clang's debug info.
    subprocess.run(["strip", program, "-o", bare], check=True)
    tracer = ["valgrind", "-q", "--tool=lackey", "--trace-mem=yes", "--log-fd=1"]
    command = [*tracer, str(bare), str(SCRIPT), str(TRACED_ROUNDS)]
    branches, last, following = [], 0, 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        for line in run.stdout or ():
            if not line.startswith(b"I "):
                continue
            digits, size = line[2:].split(b",")
            address = int(digits, 16)
            if last and address not in (last, following):  # A rep prefix repeats an address.
                branches.append(BRANCH.pack(last, address, PREDICTED))
            last, following = address, address + int(size)
    if run.returncode:
        raise SystemExit("valgrind could not run the interpreter")
    return b"".join(reversed(branches))


def record(kind: int, body: bytes) -> bytes:
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, IN_USER_CODE, 8 + len(body)) + body


def code_mapping(program: Path) -> bytes:
    headers = real.call("readelf", "-lW", program, cwd=program.parent).splitlines()
    fields = next(line for line in headers if "LOAD" in line and " R E " in line).split()
    offset, address, size = (int(fields[i], 16) for i in (1, 2, 4))
    place = struct.pack("<3Q24x2I", address, size + -size % 4096, offset, 5, 2)
    return record(MMAP2, PROCESS + place + f"/{program.name}\0".encode())


def event() -> bytes:
    """Cycles. A sample has an address, a process and the user's branches of every sort."""
    fields, branches = 1 << 0 | 1 << 1 | 1 << 11, 1 << 0 | 1 << 3
    attribute = struct.pack("<2I3Q40xQ", 0, ATTRIBUTE_SIZE, 0, 100_003, fields, branches)
    return attribute.ljust(ATTRIBUTE_SIZE + 16, b"\0")  # It has no ids.


def write_recording(path: Path, program: Path, branches: bytes, count: int, rng: random.Random) -> None:
    entry = event()
    start = HEADER_SIZE + len(entry)
    with open(path, "wb") as out:
        out.seek(start)
        out.write(record(COMM, PROCESS + b"lua\0") + code_mapping(program))
        for _ in range(count):
            at = rng.randrange(len(branches) // BRANCH.size - DEPTH + 1) * BRANCH.size
            stack = branches[at : at + DEPTH * BRANCH.size]
            out.write(record(SAMPLE, stack[8:16] + PROCESS + struct.pack("<Q", DEPTH) + stack))
        sections = (HEADER_SIZE, len(entry), start, out.tell() - start)
        out.seek(0)
        out.write(struct.pack("<8s6Q48x", b"PERFILE2", HEADER_SIZE, len(entry), *sections) + entry)


def make(folder: Path, rng: random.Random, samples: int, sources: list[Path], clang: str) -> None:
    """Leaves `lua` and `perf.data` in the folder."""
    program = folder / "lua"
    flags = [*LUA_FLAGS, "-g", "-fdebug-info-for-profiling", "-no-pie"]
    real.call(clang, *flags, *sources, "-lm", "-o", program, cwd=folder)
    write_recording(folder / "perf.data", program, trace_branches(program), samples, rng)
    (folder / "bare").unlink()
