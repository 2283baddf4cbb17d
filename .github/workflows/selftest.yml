name: Self-test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  workflow_call:

permissions:
  contents: read

jobs:
  # Off a Mac only the executable can be signed, so this package has its bundle signed where it is installed.
  package-on-linux:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
      # Under its own name, a release would take it for the signed one.
      - run: npm run package -- darwin-arm64 && mv deskhand-darwin-arm64-*.vsix selftest.vsix
      - uses: actions/upload-artifact@v4
        with:
          name: selftest-vsix
          path: selftest.vsix

  macos:
    needs: package-on-linux
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-latest]
        packaged: [linux, macos]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - if: ${{ matrix.packaged == 'macos' }}
        run: npm run package -- darwin-arm64 && mv deskhand-darwin-arm64-*.vsix selftest.vsix
      - if: ${{ matrix.packaged == 'linux' }}
        uses: actions/download-artifact@v4
        with:
          name: selftest-vsix
      - name: Install the extension in VS Code
        run: |
          brew install --cask visual-studio-code
          code --install-extension selftest.vsix
      # Nobody is there to click, and a hosted runner lets root write the permissions database.
      - name: Grant the helper its permissions
        run: |
          for service in Accessibility ScreenCapture PostEvent ListenEvent; do
            sudo sqlite3 -cmd ".timeout 10000" "/Library/Application Support/com.apple.TCC/TCC.db" \
              "INSERT OR REPLACE INTO access (service, client, client_type, auth_value, auth_reason, auth_version)
               VALUES ('kTCCService$service', 'dev.deskhand.helper', 0, 2, 4, 1)"
          done
      # The first capture would otherwise raise an alert, which takes the focus and covers the apps.
      - name: Confirm screen recording in advance
        run: |
          folder="$HOME/Library/Group Containers/group.com.apple.replayd"
          far="3024-01-01 00:00:00 +0000"
          mkdir -p "$folder"
          defaults write "$folder/ScreenCaptureApprovals.plist" dev.deskhand.helper -dict \
            kScreenCaptureApprovalLastAlerted -date "$far" kScreenCaptureApprovalLastUsed -date "$far" \
            kScreenCapturePrivacyHintDate -date "$far"
          killall -9 replayd || true
      - name: Run the self-test
        run: node ~/.vscode/extensions/deskhand.deskhand-*/dist/deskhand.js selftest --clipboard --report report.md
      - name: Show the report
        if: ${{ !cancelled() }}
        run: cat report.md >>"$GITHUB_STEP_SUMMARY"
      - name: Run the tests that need no Linux desktop
        if: ${{ !cancelled() && matrix.packaged == 'macos' }}
        run: npm test

  macos-driver-on-arm64:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # An emulator can miss the tests' deadlines, which must not hold up a release.
    continue-on-error: true
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Install the emulator and the compiler
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends \
            qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross libstdc++6-arm64-cross
          npm ci
      - run: node scripts/test-arm64.ts

  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Install a desktop and build
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends \
            xvfb openbox at-spi2-core dbus fonts-dejavu-core gnome-calculator mousepad
          npm ci
      - name: Run the self-test
        run: bash scripts/desktop.sh node dist/deskhand.js selftest --clipboard --report "$PWD/report.md"
      - name: Show the report
        if: ${{ !cancelled() }}
        run: cat report.md >>"$GITHUB_STEP_SUMMARY"
