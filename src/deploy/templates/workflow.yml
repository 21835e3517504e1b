# Written by `riverlet init --github`. Every hour it restores the latest backup, runs Riverlet,
# saves a new backup and deploys the site to GitHub Pages.
name: Riverlet

on:
  schedule:
    - cron: '@MINUTE@ * * * *'
  push:
  workflow_dispatch:
    inputs:
      command:
        description: A Riverlet command to run first, such as `add https://example.org/` or `release FEED`
        type: string

permissions: {}

jobs:
  river:
    # Default branch only: another branch has a separate feeds.toml and a separate cache.
    if: github.event_name == 'schedule' || github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    concurrency:
      group: riverlet
      cancel-in-progress: false
    runs-on: ubuntu-latest
    timeout-minutes: 45
    environment: github-pages
    permissions:
      actions: write # to list and delete caches
      contents: write # to create releases and push the edits made by `command`
      pages: write
      id-token: write
    steps:
      - uses: actions/checkout@v7
        with:
          # Check out the branch head, not the triggering commit: the previous run may have pushed.
          ref: ${{ github.ref }}

      - name: Install Riverlet
        env:
          VERSION: '@VERSION@'
          SOURCE: ${{ vars.RIVERLET_REPOSITORY@FALLBACK@ }}
          # If RIVERLET_SHA256 is unset, the archive is verified against the release's SHA256SUMS.
          SHA256: ${{ vars.RIVERLET_SHA256 }}
          GH_TOKEN: ${{ github.token }}
        run: |
          : "${SOURCE:?set the repository variable RIVERLET_REPOSITORY to the OWNER/NAME that releases Riverlet}"
          archive=riverlet-x86_64-unknown-linux-gnu.tar.gz
          mkdir "$RUNNER_TEMP/riverlet"
          cd "$RUNNER_TEMP/riverlet"
          gh release download "v$VERSION" --repo "$SOURCE" --pattern "$archive" --pattern SHA256SUMS
          if [ -n "$SHA256" ]; then echo "$SHA256  $archive" > SHA256SUMS; fi
          sha256sum --check --strict --ignore-missing SHA256SUMS
          tar -xzf "$archive" riverlet
          pwd >> "$GITHUB_PATH"

      - uses: actions/cache/restore@v6
        with:
          path: |
            state
            site
          key: riverlet-state-newest
          restore-keys: riverlet-state-

      # Fails without saving anything if the latest backup cannot be restored. If only a delivery fails
      # (exit status 3), it still sets the `backup` and `site` outputs: the later steps run, and the job fails.
      - name: Restore, run and back up
        id: river
        env:
          GH_TOKEN: ${{ github.token }}
          CHROMIUM: google-chrome
          # Each ${NAME} in feeds.toml needs a line here, and a repository secret.
          @SECRETS@
        run: |
          # Text from feeds is logged, so stop the runner from interpreting it as workflow commands.
          resume_token=$(cat /proc/sys/kernel/random/uuid)
          echo "::stop-commands::$resume_token"
          trap 'echo "::$resume_token::"' EXIT
          riverlet workflow run 2>&1

      - if: ${{ !cancelled() && steps.river.outputs.backup }}
        uses: actions/cache/save@v6
        with:
          path: |
            state
            site
          key: ${{ steps.river.outputs.backup }}

      - name: Release the day's backup, prune, and keep the schedule running
        if: ${{ !cancelled() && steps.river.outputs.backup }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: riverlet workflow archive

      # actions/upload-pages-artifact is not used: it logs every path, and paths contain tokens.
      - name: Pack the site
        if: ${{ !cancelled() && steps.river.outputs.site }}
        run: tar -C site -cf "$RUNNER_TEMP/artifact.tar" --hard-dereference --exclude='.riverlet*' .

      - if: ${{ !cancelled() && steps.river.outputs.site }}
        uses: actions/upload-artifact@v7
        with:
          name: github-pages-${{ github.run_attempt }}
          path: ${{ runner.temp }}/artifact.tar
          retention-days: 1
          compression-level: 0

      - if: ${{ !cancelled() && steps.river.outputs.site }}
        uses: actions/deploy-pages@v5
        with:
          artifact_name: github-pages-${{ github.run_attempt }}
