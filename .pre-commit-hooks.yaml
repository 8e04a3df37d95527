- id: pmem-check
  name: git pmem check
  description: Blocks a forbidden line, and a memory in .ai/ that is over its ceiling or malformed.
  entry: git-pmem check --hook
  language: python
  # A `files` pattern would miss deletions, renames and symlinks.
  always_run: true
  pass_filenames: false
  # Warnings must be seen when the hook passes.
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: pmem-fmt
  name: git pmem fmt
  description: Rewrites hand-typed entries in .ai/ in canonical form.
  entry: git-pmem fmt
  language: python
  files: ^\.ai/(project|decisions|tasks|bugs|memory|library/.+)\.md$
  require_serial: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: pmem-export
  name: git pmem export
  description: Keeps the exported rule files in step with the constraints in .ai/.
  entry: git-pmem export --hook
  language: python
  # Deleting any file can leave a rule without its paths.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
