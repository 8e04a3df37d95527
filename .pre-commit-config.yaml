default_install_hook_types: [pre-commit, pre-merge-commit]
repos:
  - repo: local
    hooks:
      - id: pmem-check
        name: git pmem check
        entry: git pmem check --hook
        language: system
        always_run: true
        pass_filenames: false
        verbose: true
        stages: [pre-commit, pre-merge-commit, manual]
