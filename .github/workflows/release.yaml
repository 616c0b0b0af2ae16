# docs/development/releasing.md explains this. tests/unit/test_github_workflows.py runs the steps that have an id.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  REGISTRY: ${{ vars.REGISTRY }}
  REPOSITORY: ${{ github.repository }}
  TAG: ${{ github.ref_name }}

jobs:
  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    outputs:
      image: ${{ steps.names.outputs.image }}
      version: ${{ steps.names.outputs.version }}
    steps:
    - uses: actions/checkout@v6
      with:
        persist-credentials: false
    - uses: actions/setup-python@v6
      with:
        python-version: "3.13"
    - name: Check that the tag, the package and the chart have the same version
      id: names
      run: |
        version=${TAG#v}
        : "${REGISTRY:?set the repository variable REGISTRY to the host of the container registry of GitHub}"
        expect() {
          grep --quiet --line-regexp --fixed-strings "$2" "$1" && return
          echo "::error file=$1::The tag is $TAG, so $1 must have the line: $2"
          return 1
        }
        expect src/moorline/version.py "VERSION = \"$version\""
        expect charts/moorline/Chart.yaml "version: $version"
        expect charts/moorline/Chart.yaml "appVersion: $version"
        # An image's name may have no capitals.
        image=$(tr '[:upper:]' '[:lower:]' <<< "$REGISTRY/$REPOSITORY")
        printf '%s\n' "version=$version" "image=$image" >> "$GITHUB_OUTPUT"
    - name: Package the chart, with this release's image as its default
      id: chart
      env:
        IMAGE: ${{ steps.names.outputs.image }}
        VERSION: ${{ steps.names.outputs.version }}
      run: |
        cp -R charts/moorline "$RUNNER_TEMP/"
        sed "s|^  repository: .*|  repository: $IMAGE|" charts/moorline/values.yaml > "$RUNNER_TEMP/moorline/values.yaml"
        helm package "$RUNNER_TEMP/moorline" --destination dist
        helm template "dist/moorline-$VERSION.tgz" | grep --fixed-strings "image: \"$IMAGE:$VERSION\""
    - name: Build the wheel
      run: |
        make setup
        .venv/bin/python -m build --no-isolation --wheel
    - uses: actions/upload-artifact@v7
      with:
        name: dist
        path: dist
        if-no-files-found: error

  test:
    needs: package
    uses: ./.github/workflows/ci.yaml

  image-test:
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
    - uses: actions/checkout@v6
      with:
        fetch-depth: 0  # The upgrade starts from an earlier commit.
        persist-credentials: false
    - uses: actions/setup-python@v6
      with:
        python-version: "3.13"
    - run: |
        sudo apt-get update
        sudo apt-get install --yes --no-install-recommends buildah bubblewrap iproute2 iptables conntrack
        make setup
        sudo make image-test BASE=pull

  publish:
    needs: [package, test, image-test]
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    permissions:
      contents: read
      packages: write
    env:
      IMAGE: ${{ needs.package.outputs.image }}
      VERSION: ${{ needs.package.outputs.version }}
    steps:
    - uses: actions/checkout@v6
      with:
        persist-credentials: false
    - uses: actions/download-artifact@v8
      with:
        name: dist
        path: dist
    - uses: docker/setup-qemu-action@v4
      with:
        platforms: arm64
    - uses: docker/setup-buildx-action@v4
    - name: Log in to the registry
      env:
        ACTOR: ${{ github.actor }}
        TOKEN: ${{ github.token }}
      run: |
        docker login "$REGISTRY" --username "$ACTOR" --password-stdin <<< "$TOKEN"
        helm registry login "$REGISTRY" --username "$ACTOR" --password-stdin <<< "$TOKEN"
    - name: Publish the image
      env:
        REVISION: ${{ github.sha }}
        SOURCE: ${{ github.server_url }}/${{ github.repository }}
      run: |
        docker buildx build . --push --platform linux/amd64,linux/arm64 --tag "$IMAGE:$VERSION" \
          --label "org.opencontainers.image.source=$SOURCE" \
          --label "org.opencontainers.image.version=$VERSION" \
          --label "org.opencontainers.image.revision=$REVISION"
    - name: Publish the chart, now that its image exists
      run: helm push "dist/moorline-$VERSION.tgz" "oci://$IMAGE/charts"

  release:
    needs: [package, publish]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
    - uses: actions/download-artifact@v8
      with:
        name: dist
        path: dist
    - name: Create the release, with the wheel and the chart
      env:
        GH_TOKEN: ${{ github.token }}
        IMAGE: ${{ needs.package.outputs.image }}
        VERSION: ${{ needs.package.outputs.version }}
      run: |
        install="helm install moorline oci://$IMAGE/charts/moorline --version $VERSION -n moorline-system --create-namespace"
        gh release create "$TAG" dist/* --repo "$REPOSITORY" --verify-tag --generate-notes \
          --notes "The image is \`$IMAGE:$VERSION\`. To install the operator: \`$install\`"
