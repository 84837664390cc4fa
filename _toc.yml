# A chapter's number comes from its file's name.
format: jb-book
root: book/index
parts:
  - caption: The paper, replicated
    chapters:
      - glob: notebooks/0[1-8]_*
  - caption: Regression in practice
    chapters:
      - file: notebooks/09_workflow
      - glob: notebooks/1[01]*
  - caption: Beyond the paper
    chapters:
      - glob: notebooks/1[2-5]*
  - caption: Your turn
    chapters:
      - glob: notebooks/1[6-8]_*
  - caption: Manual
    chapters:
      - file: book/manual/install
      - file: book/manual/analyze
      - file: book/manual/trust
      - file: book/manual/files
      - file: book/manual/formulas
      - file: book/manual/designs
      - file: book/manual/gaps
      - file: book/manual/effects
      - file: book/manual/audit
      - file: book/manual/side-by-side
      - file: book/manual/importance
      - file: book/manual/selection
      - file: book/manual/report
      - file: book/manual/simulate
      - file: book/manual/notebooks
      - file: book/manual/command-line
      - file: book/manual/from-r
      - file: book/manual/limits
      - file: book/manual/speed
      - file: book/manual/api
  - caption: Look it up
    chapters:
      - file: book/figures
      - file: book/indicators
      - file: book/glossary
      - file: book/bibliography
      - file: book/contributing
