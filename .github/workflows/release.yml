name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      matrix:
        # The oldest Ubuntu, so that the program asks for no newer glibc than it must.
        os: [windows-2022, macos-latest, macos-15-intel, ubuntu-22.04, ubuntu-22.04-arm]
    defaults:
      run:
        shell: pwsh
    env:
      # A fresh Windows has no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      FEATURES: ${{ startsWith(matrix.os, 'windows') && 'winpty' || '' }}
    steps:
      - uses: actions/checkout@v5
      - name: Fetch the licence and notices of ConPTY
        if: runner.os == 'Windows'
        uses: actions/checkout@v5
        with:
          repository: microsoft/terminal
          path: target/conpty
          sparse-checkout-cone-mode: false
          sparse-checkout: |
            /LICENSE
            /NOTICE.md
      - run: rustup update stable --no-self-update
      - run: npm install --global '@anthropic-ai/mcpb@2.1.2'
      - run: cargo build --locked --release "--features=$env:FEATURES"
      - run: packaging/New-Release.ps1 -Tag $env:GITHUB_REF_NAME
      # On Windows this covers PowerShell 7, 5.1, cmd and Git Bash.
      - name: Run the conformance cases on every shell
        run: '& (Get-Item target/stage/unpacked/pwsh-terminal*) doctor --report target/report.json'
      - name: Run them in the console of Windows, which is used when no OpenConsole.exe is at hand
        if: runner.os == 'Windows' && !cancelled()
        run: |
          Remove-Item target/stage/unpacked/OpenConsole.exe
          target/stage/unpacked/pwsh-terminal.exe doctor --report target/report-system-console.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report-${{ matrix.os }}
          path: target/report*.json
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.os }}
          path: target/dist/*
          if-no-files-found: error

  publish:
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with:
          path: dist
          pattern: dist-*
          merge-multiple: true
      - run: node packaging/npm/pack.js dist
      - run: cp LICENSE packaging/pi && npm pack ./packaging/pi --pack-destination dist
      - run: sha256sum -- *pwsh-terminal-* > SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
