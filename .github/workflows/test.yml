name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0

jobs:
  windows:
    name: Windows, ${{ matrix.shell }}, ${{ matrix.backend }} console
    # 2022 has the console that paints frames, as Windows 10 does.
    runs-on: windows-2022
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shell: [pwsh, powershell]
        backend: [system, winpty]
    env:
      PWSH_TERMINAL_TEST_SHELL: ${{ matrix.shell }}
      PWSH_TERMINAL_TEST_BACKEND: ${{ matrix.backend }}
      FEATURES: ${{ matrix.backend == 'winpty' && 'winpty' || '' }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update
      - uses: Swatinem/rust-cache@v2
        # The build script of winpty-rs keeps ConPTY among its sources, which the cache leaves out.
        if: matrix.backend == 'system'
      - run: cargo test --locked "--features=$env:FEATURES" --no-run
      - if: matrix.backend == 'winpty'
        run: packaging/Copy-ConPty.ps1 -From debug -To target/debug, target/debug/deps
      - run: cargo test --locked "--features=$env:FEATURES" --no-fail-fast

  unix:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update
      - uses: Swatinem/rust-cache@v2
      - run: tests/run
      - run: .ci/install
      - if: runner.os == 'Linux'
        run: .ci/lint
