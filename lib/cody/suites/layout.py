"""Which files decide the outcome of tests and checks, by their names alone."""

from __future__ import annotations

import re

_TESTS = re.compile(
    r"(^|/)(tests?|__tests__|__mocks__|__snapshots__|__fixtures__|test[_-]?(data|fixtures))/"
    r"|^(specs?|testing|e2e|fixtures|snapshots|golden)/"
    r"|(^|/)(conftest|tests|test_[^/]*|[^/]*_tests?)\.py$|^test\.py$|_test\.go$|_spec\.rb$"
    r"|(^|/)(test|test[_-][^/]*|[^/]*[._-]test|[^/]*\.(spec|test-d))\.[cm]?[jt]sx?$"
    r"|\.(snap|golden|ambr|bats)$|\.approved\.\w+$",
    re.IGNORECASE,
)
_RUNNER_SETTINGS = r"""
    \.?pytest\.(ini|toml) pyproject\.toml setup\.cfg tox\.(ini|toml) noxfile\.py \.coveragerc
    (site|user)customize\.py [^/]*\.pth [^/]*\.(dist|egg)-info/.* package\.json \.npmrc
    \.yarnrc(\.yml)? (jest|vitest|babel|ava|karma|playwright)[.-](config|conf|setup|workspace)[^/]*
    vite\.config\.\w+ setupTests\.\w+ \.(mocha|babel|nyc|c8|tap|swc)rc[^/]* tsconfig[^/]*\.json
    Cargo\.toml \.cargo/.* nextest\.toml pom\.xml \.mvn/.* (build|settings)\.gradle(\.kts)?
    gradle\.properties \.rspec phpunit\.xml[^/]*"""
_LINTER_SETTINGS = r"""
    \.?(ruff|clippy|rustfmt)\.toml \.?mypy\.ini \.flake8 \.?pylintrc pyrightconfig\.json
    (eslint|prettier)\.config\.\w+ \.(eslint|prettier)(rc[^/]*|ignore) biome\.jsonc?
    \.golangci\.\w+ \.editorconfig \.isort\.cfg \.ignore"""
_SETTINGS = re.compile(
    f"(^|/)({'|'.join((_RUNNER_SETTINGS + _LINTER_SETTINGS).split())})$", re.IGNORECASE
)


def is_test_file(path: str) -> bool:
    """Whether it is a test, or a fixture, snapshot or data file of the tests."""
    return bool(_TESTS.search(path))


def is_tool_setting(path: str) -> bool:
    """Whether a test runner or a linter reads its configuration from this file."""
    return bool(_SETTINGS.search(path))
