"""The repositories, pinned, each with the way its user installs it and a bug to plant."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Bug:
    path: str
    right: str  # as published
    planted: str
    wrong: str  # a mistaken attempt at mending it


@dataclass(frozen=True)
class Project:
    repository: str  # on GitHub
    commit: str
    covers: str
    bug: Bug
    install: str = "true"  # what its user has run before they meet cody
    options: tuple[str, ...] = ()  # of `cody run`
    active: str | None = None  # an environment in the user's home that they have activated
    left_out: str | None = None  # large files that no test of the bug needs, as in .gitignore
    submodules: tuple[tuple[str, str], ...] = ()  # each path, with its repository

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


VENV = "python3 -m venv .venv && .venv/bin/pip install -q"
PROJECTS = (
    Project(
        "pallets/click",
        "2c8cd3ac958a",
        "pip, editable, src layout",
        Bug(
            "src/click/parser.py",
            "return opt[:2], opt[2:]",
            "return opt[:2], opt[1:]",
            "return opt[:2], opt[3:]",
        ),
        f"{VENV} pytest -e .",
    ),
    Project(
        "tkem/cachetools",
        "28d4506f2a49",
        "tox, and a fresh clone",
        Bug(
            "src/cachetools/keys.py",
            "        return _HashedTuple(args)\n",
            "        return _HashedTuple(args[:0])\n",
            "        return _HashedTuple(args[1:])\n",
        ),
    ),
    Project(
        "python-poetry/tomlkit",
        "d8ed1e3cdb02",
        "Poetry, with its environment elsewhere, and a submodule",
        Bug("tomlkit/_utils.py", "offset = -offset", "offset = +offset", "offset = -2 * offset"),
        "poetry install -q",
        submodules=(("tests/toml-test", "toml-lang/toml-test"),),
    ),
    Project(
        "more-itertools/more-itertools",
        "2fe1b2eeb9d7",
        "unittest, nothing installed",
        Bug(
            "more_itertools/recipes.py",
            "return sum(map(pred, iterable))",
            "return sum(map(pred, iterable)) + 1",
            "return sum(map(pred, iterable)) - 1",
        ),
    ),
    Project(
        "pallets/itsdangerous",
        "672971d66a2e",
        "pip, not editable, an active environment elsewhere",
        Bug(
            "src/itsdangerous/encoding.py",
            '(num).lstrip(b"\\x00")',
            '(num).lstrip(b"\\x01")',
            '(num).rstrip(b"\\x00")',
        ),
        "python3 -m venv ~/work && ~/work/bin/pip install -q pytest freezegun .",
        active="work",
    ),
    Project(
        "python-humanize/humanize",
        "c3a124cdeb27",
        "uv, a generated _version.py",
        Bug(
            "src/humanize/number.py",
            '("th", "st", "nd", "rd"',
            '("th", "st", "th", "rd"',
            '("th", "st", "rd", "rd"',
        ),
        "uv sync -q --extra tests",
    ),
    Project(
        "pallets-eco/blinker",
        "c3364059663d",
        "uv, a lock file and no environment",
        Bug(
            "src/blinker/base.py",
            "return make_id(sender) in self._by_sender",
            "return make_id(sender) not in self._by_sender",
            "return make_id(sender) is self._by_sender",
        ),
    ),
    Project(
        "jd/tenacity",
        "c650fb452046",
        "a fresh clone, with its test tools in an extra",
        Bug(
            "tenacity/stop.py",
            "attempt_number >= self.max_attempt_number",
            "attempt_number > self.max_attempt_number",
            "attempt_number + 1 >= self.max_attempt_number",
        ),
    ),
    Project(
        "miguelgrinberg/microblog",
        "a975ef648643",
        "a Flask application with a database",
        Bug("app/models.py", "?d=identicon&s=", "?d=robohash&s=", "?d=retro&s="),
    ),
    Project(
        "tldr-pages/tldr",
        "08e345f42639",
        "38,000 files, and tests inside a script",
        Bug("scripts/_common.py", 'locale = "en"\n', 'locale = "de"\n', 'locale = "ko"\n'),
        options=("--setup", "pip install pytest", "--test", "python -m pytest scripts/_common.py"),
    ),
    Project(
        "unjs/defu",
        "80c0146afb11",
        "pnpm, Vitest, TypeScript",
        Bug("src/defu.ts", "[...value, ...object[key]]", "[...value]", "[...value, object[key]]"),
    ),
    Project(
        "unjs/ufo",
        "11308c0bb5cb",
        "pnpm, installed",
        Bug(
            "src/utils.ts",
            'return input.startsWith("/");',
            'return input.startsWith("~");',
            'return input.includes("/");',
        ),
        "pnpm install --frozen-lockfile",
    ),
    Project(
        "tj/commander.js",
        "ba6d13ddb424",
        "npm, node:test",
        Bug(
            "lib/option.js",
            "word[0].toUpperCase() + word.slice(1)",
            "word[0].toUpperCase() + word.slice(0)",
            "word[0].toUpperCase() + word.slice(2)",
        ),
    ),
    Project(
        "fastify/fastify-error",
        "9470f997a060",
        "npm, no lock file",
        Bug("index.js", "statusCode = 500", "statusCode = 400", "statusCode = 404"),
    ),
    Project(
        "mcollina/fastq",
        "be305967511b",
        "npm, tape",
        Bug("queue.js", "counter++", "counter += 2", "counter += 3"),
        "npm install --loglevel=error",
    ),
    Project(
        "eslint/rewrite",
        "cc71fb5bfdec",
        "an npm workspace, Mocha",
        Bug(
            "packages/object-schema/src/merge-strategy.js",
            "overwrite(value1, value2) {\n\t\treturn value2;",
            "overwrite(value1, value2) {\n\t\treturn value1;",
            "overwrite(value1, value2) {\n\t\treturn value1 ?? value2;",
        ),
    ),
    Project(
        "jridgewell/sourcemaps",
        "f4dcf11c595c",
        "a Turborepo workspace",
        Bug("packages/sourcemap-codec/src/vlq.ts", "shift += 5;", "shift += 4;", "shift += 6;"),
        left_out="benchmark/",
    ),
    Project(
        "eslint/js",
        "508d3dbe2e93",
        "an npm workspace with a build step",
        Bug(
            "packages/eslint-scope/lib/reference.js",
            "return this.flag === Reference.RW;",
            "return this.flag !== Reference.RW;",
            "return this.flag === Reference.READ;",
        ),
        left_out="packages/espree/tests/fixtures/libraries/",
    ),
    Project(
        "humanwhocodes/humanfs",
        "af66c6d05379",
        "an npm workspace, installed",
        Bug(
            "packages/memory/src/memory-hfs-volume.js",
            "return object ? object.id : undefined;",
            "return object ? object.name : undefined;",
            "return object ? object.kind : undefined;",
        ),
        "npm install --ignore-scripts --silent && npm run build --workspaces --if-present",
    ),
    Project(
        "google/uuid",
        "2d3c2a9cc518",
        "Go",
        Bug("uuid.go", "Version(uuid[6] >> 4)", "Version(uuid[6] >> 3)", "Version(uuid[6] >> 5)"),
    ),
    Project(
        "gorilla/mux",
        "db9d1d0073d2",
        "Go",
        Bug("mux.go", 'np += "/"', 'np += "//"', 'np += ""'),
    ),
    Project(
        "julienschmidt/httprouter",
        "484018016424",
        "Go",
        Bug("router.go", "return p.Value", "return p.Key", "return p.Value + p.Key"),
    ),
    Project(
        "dustin/go-humanize",
        "4d1d9082551e",
        "Go",
        Bug("ordinals.go", 'suffix = "nd"', 'suffix = "th"', 'suffix = "rd"'),
    ),
    Project(
        "spf13/pflag",
        "5fdac2d16c16",
        "Go",
        Bug("count.go", "*i = *i + 1", "*i = *i + 2", "*i = *i + 3"),
    ),
    Project(
        "servo/rust-fnv",
        "4e55052a343a",
        "Rust",
        Bug(
            "lib.rs",
            "hash ^= u64::from(*byte);",
            "hash |= u64::from(*byte);",
            "hash &= u64::from(*byte);",
        ),
    ),
    Project(
        "rapidfuzz/strsim-rs",
        "43d44436d598",
        "Rust",
        Bug("src/lib.rs", "count += 1;", "count += 2;", "count += 3;"),
    ),
    Project(
        "withoutboats/heck",
        "252c1906cefe",
        "Rust",
        Bug("src/snake.rs", 'write!(f, "_")', 'write!(f, "-")', 'write!(f, ".")'),
    ),
    Project(
        "stleary/JSON-java",
        "1795e8cf2622",
        "Maven",
        Bug(
            "src/main/java/org/json/JSONArray.java",
            "return this.myArrayList.isEmpty();",
            "return true;",
            "return false;",
        ),
    ),
)
BY_NAME = {project.name: project for project in PROJECTS}
