name: Bundles

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  UV_PYTHON: "3.11"
  # uv's own Python is optimised, and asks little of the system's C library.
  UV_MANAGED_PYTHON: "1"

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle needs a glibc as new as that of the libraries it copies.
          - { system: linux, runner: ubuntu-24.04, container: "debian:12" }
          - { system: windows, runner: windows-2022, program: Ladera/ladera-cli.exe }
          - { system: macos, runner: macos-15, program: Ladera.app/Contents/MacOS/ladera }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - name: Install what a bare Debian lacks
        if: matrix.container
        run: apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates git
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - name: Build and test under Xvfb
        if: matrix.system == 'linux'
        run: packaging/linux.sh
      - name: Build and test
        if: matrix.system != 'linux'
        run: |
          uv run --locked --isolated --no-dev --group bundle packaging/build.py
          cd dist/${{ matrix.system }}
          ./${{ matrix.program }} self-test --screenshot self-test.png
      - uses: actions/upload-artifact@v5
        with:
          name: ladera-${{ matrix.system }}
          path: |
            dist/Ladera-*
            dist/*/self-test.png
          if-no-files-found: error
