- id: cody-guard
  name: cody guard
  description: Hold the staged changes to the protected paths and disciplines in cody.toml.
  entry: cody guard check --staged
  args: [--enforce, block]
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
