# A GitHub Actions workflow for a repository that builds llc. It takes for
# granted a workflow, build.yml, whose artifact "tools" holds gcnsim, the
# patched llc, and baseline-llc from before the patch.
name: gcnsim
on: [pull_request]

jobs:
  build:
    uses: ./.github/workflows/build.yml

  gate:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        mcpu: [gfx900, gfx1030, gfx1100]
    steps:
      - uses: actions/download-artifact@v4
        with: {name: tools, path: tools}
      - run: chmod +x tools/*
      - run: >
          tools/gcnsim gate --pass si-fold-operands --mcpu ${{ matrix.mcpu }}
          --llc tools/llc --baseline-llc tools/baseline-llc
          --junit gate.xml --markdown "$GITHUB_STEP_SUMMARY" --out findings
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: gate-${{ matrix.mcpu }}
          path: |
            gate.xml
            findings

  fuzz:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/download-artifact@v4
        with: {name: tools, path: tools}
      - run: chmod +x tools/*
      # Findings, which give status 1, are left for the merge to report.
      - run: >
          tools/gcnsim fuzz --pass si-fold-operands --llc tools/llc --baseline-llc tools/baseline-llc
          --dir part --shard ${{ matrix.shard }}/4 --strands 16 --time 10m || test $? = 1
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.shard }}
          path: part

  merge:
    needs: fuzz
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
      - run: chmod +x tools/*
      - run: tools/gcnsim merge all part-*
      - if: always()
        run: tools/gcnsim report all
      - if: always()
        uses: actions/upload-artifact@v4
        with: {name: findings, path: all}
