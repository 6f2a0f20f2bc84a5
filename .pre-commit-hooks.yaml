- id: onehot-lint
  name: onehot-lint
  description: Check the label pipeline of ML training code, in scripts and notebooks.
  entry: onehot-lint --force-exclude
  language: python
  types_or: [python, jupyter, yaml, json, toml, ini]
  files: (?i)\.(py[itw]?|tac|wsgi|ipynb|ya?ml|json|toml|ini|cfg)$|(^|/)(?!Pipfile$|pylintrc$)[^./]+$
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: onehot-lint-fix
  name: onehot-lint --fix
  description: Apply the safe fixes, and report what is left.
  entry: onehot-lint --force-exclude --fix
  language: python
  types_or: [python, jupyter, yaml, json, toml, ini]
  files: (?i)\.(py[itw]?|tac|wsgi|ipynb|ya?ml|json|toml|ini|cfg)$|(^|/)(?!Pipfile$|pylintrc$)[^./]+$
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
