"""Large heap profiles.

It writes a C program of 2,400 functions in 12 layers, builds it with -fmemory-profile and runs
it. The runtime takes quadratic time to dump many contexts, so the large dumps are drawn from that
run: each new call stack is a random walk along the calls that it recorded.
"""

import os
import random
import struct
import subprocess
from pathlib import Path

LAYERS, WIDTH, CALLS = 12, 200, 4
RECORDED_CONTEXTS = 20_000
HEADER = struct.Struct("<6Q")
BLOCK_SIZE = 144  # Raw versions 4 and 5, without a histogram.

Stack = tuple[int, ...]


def write_program(path: Path, rng: random.Random) -> None:
    lines = ["#include <stdlib.h>", "void *volatile kept;"]
    for layer in reversed(range(LAYERS)):
        for i in range(WIDTH):
            cases = []
            for way in range(CALLS):
                call = f"f{layer + 1}_{rng.randrange(WIDTH)}(path / {CALLS});"
                if layer == LAYERS - 1:
                    call = f"kept = malloc({rng.randrange(8, 4096)}); free(kept);"
                cases.append(f"case {way}: {call} break;")
            lines += [
                f"static inline void step{layer}_{i}(unsigned path) {{",
                f"switch (path % {CALLS}) {{",
                *cases,
                "}}",
                f"__attribute__((noinline)) void f{layer}_{i}(unsigned path) {{",
                f"step{layer}_{i}(path); }}",
            ]
    roots = ", ".join(f"f0_{i}" for i in range(WIDTH))
    lines += [
        f"void (*roots[])(unsigned) = {{{roots}}};",
        f"int main(void) {{ for (int i = 0; i < {RECORDED_CONTEXTS}; i++)",
        f"roots[i % {WIDTH}](rand()); }}",
    ]
    path.write_text("\n".join(lines) + "\n")


def record(work: Path, clang: str, rng: random.Random) -> bytes:
    write_program(work / "program.c", rng)
    flags = (
        "-O1 -gmlt -fmemory-profile -fdebug-info-for-profiling -fno-omit-frame-pointer "
        "-fno-optimize-sibling-calls -Wl,--build-id"
    )
    subprocess.run([clang, *flags.split(), "program.c", "-o", "program"], cwd=work, check=True)
    with subprocess.Popen(
        ["./program"], cwd=work, env={**os.environ, "MEMPROF_OPTIONS": "log_path=run"}
    ) as run:
        dump = work / f"run.{run.pid}"
    return dump.replace(work / "recorded.memprofraw").read_bytes()


def stacks_of(dump: bytes) -> list[Stack]:
    at = HEADER.unpack_from(dump)[5]
    (count,) = struct.unpack_from("<Q", dump, at)
    at += 8
    stacks = []
    for _ in range(count):
        _, length = struct.unpack_from("<2Q", dump, at)
        stacks.append(struct.unpack_from(f"<{length}Q", dump, at + 16))
        at += 16 + 8 * length
    return stacks


def draw_stacks(recorded: list[Stack], count: int, rng: random.Random) -> list[Stack]:
    deep = [stack for stack in recorded if len(stack) > LAYERS]
    callers: dict[int, list[int]] = {}
    for stack in deep:
        for callee, caller in zip(stack, stack[1:]):
            callers.setdefault(callee, []).append(caller)
    drawn: dict[Stack, None] = {}
    while len(drawn) < count:
        walk = [deep[0][0]]
        while len(walk) < len(deep[0]):
            walk.append(rng.choice(callers[walk[-1]]))
        drawn[tuple(walk)] = None
    return list(drawn)


def write_dump(path: Path, recorded: bytes, count: int, rng: random.Random) -> None:
    magic, version, _, segments_at, blocks_at, _ = HEADER.unpack_from(recorded)
    (known,) = struct.unpack_from("<Q", recorded, blocks_at)
    blocks, stacks = bytearray(struct.pack("<Q", count)), bytearray(struct.pack("<Q", count))
    for i, stack in enumerate(draw_stacks(stacks_of(recorded), count, rng)):
        at = blocks_at + 16 + rng.randrange(known) * (8 + BLOCK_SIZE)
        blocks += struct.pack("<Q", i + 1) + recorded[at : at + BLOCK_SIZE]
        stacks += struct.pack(f"<{len(stack) + 2}Q", i + 1, len(stack), *stack)
    stacks_at = blocks_at + len(blocks)
    header = HEADER.pack(magic, version, stacks_at + len(stacks), segments_at, blocks_at, stacks_at)
    path.write_bytes(header + recorded[HEADER.size : blocks_at] + blocks + stacks)


def make(folder: Path, rng: random.Random, contexts: int, llvm: int) -> None:
    """Leaves `program` and `large.memprofraw` in the folder."""
    recorded = record(folder, f"clang-{llvm}", rng)
    write_dump(folder / "large.memprofraw", recorded, contexts, rng)
