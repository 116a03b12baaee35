# Gates a pull request and publishes the report. Copy this to .github/workflows/benchmark.yml in a fork of
# dispatchbench. For a repository that holds only a plug-in, see docs/compare.md.
name: Benchmark

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  benchmark:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      SELECTION: replay --metric whole_run,start,warm_send,memory --strategy tuned,objc4-951
    steps:
      - name: Install packages
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends build-essential cmake ninja-build pkg-config \
            libbenchmark-dev libglib2.0-dev libgsl-dev libjansson-dev libplist-dev libxxhash-dev libyajl-dev \
            libzstd-dev zlib1g-dev libobjc4 gnuplot-nox hyperfine valgrind

      - uses: actions/checkout@v4
        with:
          path: new
          persist-credentials: false

      - uses: actions/checkout@v4
        if: github.event_name == 'pull_request'
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: old
          persist-credentials: false

      - name: Build
        run: |
          for tree in old new; do
            [ -d "$tree" ] || continue
            cmake -S "$tree" -B "$tree/build" -G Ninja
            cmake --build "$tree/build"
          done

      # The two builds take turns on one processor, so the runner's noise reaches both. The simulated counts
      # do not depend on the runner at all.
      - name: Gate
        if: github.event_name == 'pull_request'
        run: >-
          xargs new/build/dispatchbench versus old/build new/build --simulate --gate both --threshold 3
          --time-limit 300 --markdown --out samples <<<"$SELECTION" >>"$GITHUB_STEP_SUMMARY"

      - name: Measure
        if: github.event_name == 'push'
        run: new/build/dispatchbench run replay --label "$GITHUB_REF_NAME" --out report

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: measurements
          path: |
            samples
            report

      - name: Export a program for the Mac
        if: github.event_name == 'push'
        run: new/build/dispatchbench export textedit --out program

      - uses: actions/upload-artifact@v4
        if: github.event_name == 'push'
        with:
          name: program
          path: program

      - uses: actions/upload-pages-artifact@v3
        if: github.event_name == 'push'
        with:
          path: report

  # Measures Apple's runtime beside the models. No Mac has run this yet.
  macos:
    if: github.event_name == 'push'
    needs: benchmark
    runs-on: macos-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: program
          path: program
      - run: brew install hyperfine
      - run: make -j4 -C program run launch
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: macos-results
          path: |
            program/results.json
            program/launch.json

  # Needs "GitHub Actions" as the source under Settings > Pages. The report is then at /report.html.
  publish:
    if: github.event_name == 'push'
    needs: benchmark
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}report.html
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
