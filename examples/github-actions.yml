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
      # Keep floor, empty-call and gcc-libobjc: they tell the runner's drift from a change.
      SELECTION: replay cache --strategy tuned,objc4-951,floor,empty-call,gcc-libobjc
    steps:
      - name: Install packages
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends build-essential cmake ninja-build pkg-config \
            libbenchmark-dev libglib2.0-dev libgsl-dev libjansson-dev libplist-dev libxxhash-dev libyajl-dev \
            libzstd-dev zlib1g-dev libobjc4 gnuplot-nox hyperfine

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

      # Both are built first, so that the two runs follow each other on one machine.
      - name: Build
        run: |
          for tree in old new; do
            [ -d "$tree" ] || continue
            cmake -S "$tree" -B "$tree/build" -G Ninja
            cmake --build "$tree/build"
          done

      # A case that already fails on the base must not block the pull request that fixes it.
      - name: Measure the base
        if: github.event_name == 'pull_request'
        run: xargs old/build/dispatchbench run --out base <<<"$SELECTION" || test -f base/results.json

      - name: Measure
        run: xargs new/build/dispatchbench run --out report <<<"$SELECTION"

      # On a very noisy runner, `--gate counts` leaves times out of the verdict.
      - name: Gate
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: new/build/dispatchbench compare base report --gate both --markdown >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report

      - uses: actions/upload-pages-artifact@v3
        if: github.event_name == 'push'
        with:
          path: report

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
