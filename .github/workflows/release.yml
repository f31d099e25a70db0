# A tag such as v0.2.0 becomes a release, with the tarball and the wheels.
name: release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check that the tag is the project's version
        run: |
          grep -F "project(bitassay VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
          grep -Fx "## ${GITHUB_REF_NAME#v}" CHANGELOG.md
      - uses: mamba-org/setup-micromamba@v3
      - name: Test
        run: |
          BITASSAY_TOOLCHAIN=conda scripts/test
      - name: Test under the sanitizers
        run: |
          BITASSAY_TOOLCHAIN=conda BITASSAY_BUILD=build-sanitize scripts/test -DBITASSAY_PYTHON=OFF \
            -DBITASSAY_SANITIZE=address,undefined -DCMAKE_CXX_FLAGS_RELEASE=-O1
      - name: Build the packages
        run: |
          scripts/package tarball
          scripts/package wheels
      - name: Install the packages
        run: |
          docker run --rm --user nobody --volume "$PWD:/source:ro" debian:11 \
            /source/tests/install/check tarball
          for python in build-conda/python-*/bin/python; do
            PYTHON=$PWD/$python tests/install/check manylinux
          done
      - uses: actions/upload-artifact@v7
        with:
          name: packages
          path: dist

  # Only this job may write to the repository, and it runs none of the project's dependencies.
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: packages
          path: dist
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum bitassay-* >SHA256SUMS)
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / { inside = $2 == version; next } inside' \
            CHANGELOG.md >notes.md
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file notes.md dist/*
