# Set the repository variable LIFEGUARD_DEB to the address of the package that `cpack` made.
name: Lifeguard
on: [push, pull_request]

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install
        env:
          LIFEGUARD_DEB: ${{ vars.LIFEGUARD_DEB }}
        run: |
          apt-get update
          apt-get install -y ca-certificates cmake curl git make
          curl --fail --location --output /tmp/lifeguard.deb "$LIFEGUARD_DEB"
          apt-get install -y /tmp/lifeguard.deb
      - uses: actions/checkout@v4
      - name: Check
        run: |
          cmake -B build
          ctest --test-dir build --label-regex model --output-on-failure
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: lifeguard-reports
          path: build/lifeguard-reports
