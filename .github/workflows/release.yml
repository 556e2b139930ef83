# Builds and tests on Linux, Windows and macOS. For a tag, it also drafts a release of the results.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  LINUX_DIGESTS: ${{ github.workspace }}/digests/linux.digests

jobs:
  # The Windows program is built here too, with the same compiler and libraries as under wine.
  debian:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update -qq && apt-get install -y -qq ca-certificates git make
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: make deps test
      - run: make check-windows
      - name: Pack
        run: |
          scripts/deps dist
          make static deb formula DIST_URL="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
          mkdir release
          cp build/*.deb build/*.tar.gz build/proftool.rb release
          cp build/static/proftool release/proftool-linux-x86_64
          cp build/cross/windows/proftool.exe release
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release
      - uses: actions/upload-artifact@v4
        with:
          name: digests
          path: build/cross/linux.digests

  linux:
    strategy:
      fail-fast: false
      matrix:
        image: ["alpine:3.22", "fedora:42"]
    runs-on: ubuntu-24.04
    container: ${{ matrix.image }}
    steps:
      - uses: actions/checkout@v4
      - run: scripts/deps
      - run: make test-cli

  windows:
    needs: debian
    runs-on: windows-2022
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
      # Most other tests need links, pipes or tools that Git's shell lacks.
      - name: Test
        run: |
          export WINDOWS_PROGRAM=$PWD/release/proftool.exe
          test/run "$WINDOWS_PROGRAM" test/ports/windows.sh test/ports/same_bytes.sh

  macos:
    needs: debian
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
      - run: scripts/deps
      - name: Build and test
        run: |
          make -j4 installable
          PATH=$(printf '%s:' "$(brew --prefix)"/opt/{coreutils,findutils,gnu-sed,grep}/libexec/gnubin)$PATH
          test/run build/proftool test/ports/same_bytes.sh test/cli/{instr,sample,gcda,memprof,coverage}
      - name: Install and test the formula
        run: |
          make formula
          brew tap-new --no-git local/proftool
          cp build/proftool.rb "$(brew --repository local/proftool)/Formula"
          brew install local/proftool/proftool
          brew test local/proftool/proftool

  publish:
    if: github.ref_type == 'tag'
    needs: [debian, linux, windows, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" --notes '' ./*
        env:
          GH_TOKEN: ${{ github.token }}
