"""A real program's profiles: glslang, the C++ shader compiler, from Debian's sources.

It is built twice with clang, for PGO and for coverage, and compiles the shaders of its own tests.
"""

import os
import subprocess
from pathlib import Path

PACKAGE = "glslang"
RUNS = 300
SHADERS = (".vert", ".frag", ".comp", ".geom", ".tesc", ".tese")
FLAGS = {
    "pgo": "-O1 -fprofile-generate",
    "coverage": "-O0 -fprofile-instr-generate -fcoverage-mapping",
}


def call(*words: str | Path, cwd: Path) -> str:
    return subprocess.run(words, cwd=cwd, check=True, text=True, stdout=subprocess.PIPE).stdout


def fetch_source(folder: Path, package: str, *unpacking: str) -> Path:
    """Uses package lists of its own, so it needs no root and leaves the system's alone."""
    source = folder / "source"
    if source.exists():
        return source
    apt = folder / "apt"
    (apt / "partial").mkdir(parents=True, exist_ok=True)
    line = "deb-src $(REPO_URI) $(RELEASE) main"
    targets = call("apt-get", "indextargets", "--format", line, "Label: Debian", cwd=apt)
    if not targets:
        raise SystemExit(f"{package} comes from Debian's archive; run apt-get update on Debian")
    (folder / "sources.list").write_text(min(targets.splitlines(), key=len) + "\n")
    apt_get = [
        "apt-get",
        f"-oDir::Etc::SourceList={folder / 'sources.list'}",
        "-oDir::Etc::SourceParts=/dev/null",
        f"-oDir::State::Lists={apt}",
        "-oDir::Cache::pkgcache=",
        "-oDir::Cache::srcpkgcache=",
    ]
    call(*apt_get, "update", cwd=folder)
    call(*apt_get, "source", "--download-only", package, cwd=folder)
    call("dpkg-source", *unpacking, "-x", next(folder.glob("*.dsc")), source, cwd=folder)
    return source


def build(source: Path, folder: Path, flags: str, llvm: int) -> None:
    settings = [
        f"-DCMAKE_C_COMPILER=clang-{llvm}",
        f"-DCMAKE_CXX_COMPILER=clang++-{llvm}",
        f"-DCMAKE_CXX_FLAGS={flags} -w -include cstdint",
        "-DCMAKE_BUILD_TYPE=None",
        "-DENABLE_OPT=OFF",
        "-DENABLE_PCH=OFF",
        "-DBUILD_TESTING=OFF",
    ]
    call("cmake", "--fresh", "-GNinja", "-S", source, "-B", folder, *settings, cwd=source)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
    call("ninja", "-j", jobs, "glslangValidator", cwd=folder)


def make(work: Path, variant: str, llvm: int) -> tuple[Path, list[Path]]:
    """The program of that variant and its raw profiles. Both are kept for the next call."""
    source = fetch_source(work, PACKAGE)
    folder = work / f"{variant}-build"
    program = folder / "StandAlone" / "glslangValidator"
    shaders = sorted(path for path in (source / "Test").iterdir() if path.suffix in SHADERS)
    runs = []
    for i in range(RUNS):
        shader = shaders[i * len(shaders) // RUNS]
        runs.append(work / variant / f"{i:03}.profraw")
        if runs[-1].exists() and runs[-1].stat().st_size:
            continue
        if not program.exists():
            build(source, folder, FLAGS[variant], llvm)
        language = ["-D", "-e", "main"] if shader.name.startswith("hlsl") else []
        # Many of the shaders have errors on purpose, so the exit status does not matter.
        subprocess.run(
            [program, "-V", *language, shader.name, "-o", os.devnull],
            cwd=shader.parent,
            env={**os.environ, "LLVM_PROFILE_FILE": str(runs[-1])},
            capture_output=True,
        )
    return program, [run for run in runs if run.exists()]
