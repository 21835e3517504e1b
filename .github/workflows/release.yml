name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # Built on Debian 12, so that the Linux binaries run on glibc 2.36 or later.
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, container: 'rust:1.100-bookworm' }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, container: 'rust:1.100-bookworm' }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - name: Build
        env:
          # Compiled in: the workflow written by `init --github` downloads Riverlet from this repository.
          RIVERLET_REPOSITORY: ${{ github.repository }}
        run: |
          rustup toolchain install 1.100.1 --profile minimal --no-self-update
          cargo +1.100.1 build --release --locked

      - name: Package
        env:
          TARGET: ${{ matrix.target }}
        run: |
          mkdir package
          cp target/release/riverlet README.md LICENSE package
          cd package
          if [ "$(./riverlet --version)" != "riverlet ${GITHUB_REF_NAME#v}" ]; then
            echo "The tag $GITHUB_REF_NAME is not the version in Cargo.toml." >&2
            exit 1
          fi
          ./riverlet man man
          mkdir completions
          ./riverlet completions bash > completions/riverlet.bash
          ./riverlet completions zsh > completions/_riverlet
          ./riverlet completions fish > completions/riverlet.fish
          tar -czf "../riverlet-$TARGET.tar.gz" riverlet README.md LICENSE man completions

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: riverlet-*.tar.gz
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true

      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum riverlet-*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" riverlet-*.tar.gz SHA256SUMS --verify-tag --generate-notes
