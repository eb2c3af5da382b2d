name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - name: Build a universal binary
        run: |
          rustup update stable
          rustup target add aarch64-apple-darwin x86_64-apple-darwin
          cargo build --release --locked --target aarch64-apple-darwin --target x86_64-apple-darwin
          lipo -create -output setwright target/*-apple-darwin/release/setwright
          # Apple Silicon kills a binary that has no signature at all.
          codesign --force --sign - setwright
          ./setwright demo
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: setwright

  windows:
    runs-on: windows-latest
    env:
      RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo build --release --locked
      - run: target/release/setwright.exe demo
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: target/release/setwright.exe

  publish:
    needs: [macos, windows]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: built
          merge-multiple: true
      - name: Bundle
        run: |
          test "v$(jq -r .version server.json)" = "$GITHUB_REF_NAME"
          python3 scripts/bundle.py --macos built/setwright --windows built/setwright.exe \
            --repository "$GITHUB_REPOSITORY" --out dist
          npx --yes @anthropic-ai/mcpb validate packaging/manifest.json
          chmod +x built/setwright
          cp LICENSE* built
          cd built
          tar -czf ../dist/setwright-macos.tar.gz setwright LICENSE*
          zip ../dist/setwright-windows.zip setwright.exe LICENSE*
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes
