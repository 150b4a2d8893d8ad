# Off until you set the repository variable RATCHET_PAGES to true, and the source of Pages to GitHub Actions.
name: Journal

on:
  schedule:
    - cron: "53 1-23/8 * * *" # after each cycle, whose own push starts no workflow
  workflow_dispatch:

concurrency:
  group: ratchet-journal
  cancel-in-progress: false

permissions: {}

jobs:
  build:
    name: Build
    if: ${{ vars.RATCHET_PAGES == 'true' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      issues: read # to list those that are labelled for Ratchet
      pages: read # to learn the site's address
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: astral-sh/setup-uv@1c37ad07a6a961277cf70c0d37d6f313000f5884 # v10.3.0
        with:
          enable-cache: false
      - name: Install Ratchet
        run: uv tool install --compile-bytecode "%SOURCE%"
      - name: Fetch the kept changes and the month's spend
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: git -c credential.helper='!gh auth git-credential' fetch origin '+refs/ratchet/*:refs/ratchet/*'
      - name: Write the site
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          url=$(gh api "repos/$GITHUB_REPOSITORY/pages" --jq .html_url)
          ratchet site "$RUNNER_TEMP/site" --url "$url"
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: ${{ runner.temp }}/site

  deploy:
    name: Deploy
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    environment: github-pages
    permissions:
      pages: write # to deploy
      id-token: write # to prove where the deployment came from
    steps:
      - uses: actions/deploy-pages@368f82528645a54fb793d4d04e342629a3f51346 # v5.0.1
