name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.architecture }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { architecture: x86-64, runner: ubuntu-24.04, debian: amd64 }
          - { architecture: arm64, runner: ubuntu-24.04-arm, debian: arm64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      JAVA_HOME: /usr/lib/jvm/java-17-openjdk-${{ matrix.debian }}
    steps:
      - uses: actions/checkout@v4
        with:
          # The speed gate builds the base revision.
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target/release
            target/bench/revisions/target
          key: cargo-${{ matrix.architecture }}-${{ env.RUSTUP_TOOLCHAIN }}-${{ hashFiles('Cargo.lock') }}

      - name: Install Rust, the JDK and the benchmarks' libraries
        shell: bash
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          sudo apt-get update
          ci/bench list --quick --packages |
            xargs sudo apt-get install --yes --no-install-recommends openjdk-17-jdk-headless
          echo "$JAVA_HOME/bin" >> "$GITHUB_PATH"

      - name: Build
        run: cargo build --release --locked

      - name: Test
        run: cargo test --release --locked --workspace

      - name: Check the counts
        run: ci/bench counts

      - name: Compare speed with the base revision
        # A first push has no base, and that of a forced push may be gone.
        if: github.event.created != true && github.event.forced != true
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
        run: ci/bench compare --quick --base "$BASE" --new HEAD

      - name: Show the report
        if: ${{ !cancelled() && hashFiles('target/bench/results/report.md') != '' }}
        run: cat target/bench/results/report.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: benchmarks-${{ matrix.architecture }}
          path: target/bench/results
          if-no-files-found: ignore
