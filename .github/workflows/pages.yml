# Checks the course, then publishes the website.
# In the repository's settings, set Pages' source to "GitHub Actions".
name: Website

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: python -m pip install ".[instructor,site]"
      - name: Stop if everyone can read the solutions
        if: ${{ !github.event.repository.private }}
        run: |
          python - <<'END'
          from lecture_cli.course import read_course

          if not read_course().public_solutions:
              print(
                  "::error::This repository is public, so everyone can read the solutions in "
                  "instructor/. Make it private. If they are meant to be public, write "
                  "public_solutions = true at the top of course.toml."
              )
              raise SystemExit(1)
          END
      - id: pages
        uses: actions/configure-pages@v6
      - name: Keep the checks and recordings of what has not changed
        uses: actions/cache@v5
        with:
          path: ~/.cache/lecture
          key: recordings-${{ github.sha }}
          restore-keys: recordings-
      - run: lecture check
      - run: lecture site site --url "$SITE_URL" ${SITE_REPO:+--repo "$SITE_REPO"}
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
          SITE_REPO: ${{ vars.SITE_REPO }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

      # Colab and Binder open only what is in a public repository, and this one holds solutions.
      - if: vars.SITE_REPO != ''
        uses: actions/checkout@v6
        with:
          repository: ${{ vars.SITE_REPO }}
          token: ${{ secrets.SITE_REPO_TOKEN }}
          path: public
      - name: Copy the notebooks to the public repository
        if: vars.SITE_REPO != ''
        working-directory: public
        run: |
          if [ -d instructor ]; then echo "::error::SITE_REPO must not be the course's own."; exit 1; fi
          git rm -r --quiet --ignore-unmatch notebooks 'lecture_utils-*.whl'
          cp -r ../site/notebooks ../site/*.whl ../site/requirements.txt ../site/runtime.txt .
          git add --all
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git diff --cached --quiet || git commit --message "Update the notebooks"
          git push

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
