name: Test and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    # This image comes with Chromium, which the site's tests use.
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make test
      - run: make book
      - run: make test-install
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  # Once, in the repository: Settings > Pages > Build and deployment > Source: GitHub Actions.
  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
