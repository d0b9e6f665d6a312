"""Plays GitHub's runner for action.yml. Scripts really run; the cache and artifacts are folders.

It knows only the expressions and actions that action.yml uses, and fails on any other.
"""

import fnmatch
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

EXPRESSION = re.compile(r"\$\{\{\s*(.*?)\s*\}\}")
# This is how the runner starts a step with `shell: bash`.
BASH = ["bash", "--noprofile", "--norc", "-e", "-o", "pipefail"]


def load(file: Path) -> Any:
    return yaml.safe_load(file.read_text())


def expand(text: object, context: Mapping[str, str]) -> str:
    """An output that no step has set is empty. Any other unknown name is a mistake."""

    def value(match: re.Match[str]) -> str:
        name = match[1]
        is_output = re.fullmatch(r"steps\.[\w-]+\.outputs\.[\w-]+", name)
        return context.get(name, "") if is_output else context[name]

    return EXPRESSION.sub(value, str(text).lower() if isinstance(text, bool) else str(text))


def holds(condition: str, context: Mapping[str, str], has_failed: bool) -> bool:
    terms = EXPRESSION.sub(r"\1", condition).split(" && ") if condition else []
    if "!cancelled()" in terms:
        terms.remove("!cancelled()")
    elif has_failed:
        return False
    for term in terms:
        match = re.fullmatch(r"(\S+) (==|!=) '(.*)'", term)
        assert match, f"cannot evaluate `{term}`"
        if (expand(f"${{{{ {match[1]} }}}}", context) == match[3]) != (match[2] == "=="):
            return False
    return True


def own_environment() -> dict[str, str]:
    steering = ("GITHUB_", "GIT_", "CARGO_TARGET", "CARGO_BUILD", "CARGO_TERM", "TOUCHSTONE_")
    return {name: value for name, value in os.environ.items() if not name.startswith(steering)}


@dataclass
class Services:
    """What outlasts a job."""

    folder: Path
    # It stands in for a cached build under any key.
    program: Path | None
    # Entries go by their key and the path that they were saved from, oldest first.
    cache: dict[tuple[str, str], Path] = field(default_factory=dict)
    artifacts: dict[str, Path] = field(default_factory=dict)

    def use(self, action: str, given: dict[str, str]) -> dict[str, str]:
        path = given["path"]
        match action.split("@")[0]:
            case "actions/cache/restore":
                return self.restore(path, given["key"], given.get("restore-keys", ""))
            case "actions/cache/save":
                assert "," not in given["key"] and len(given["key"]) <= 512
                self.cache.setdefault((given["key"], path), self.store(path))
            case "actions/upload-artifact":
                assert given.get("overwrite") == "true" or given["name"] not in self.artifacts
                self.artifacts[given["name"]] = self.store(path)
            case "actions/download-artifact":
                names = fnmatch.filter(self.artifacts, given["pattern"])
                is_flat = len(names) == 1 or given.get("merge-multiple") == "true"
                for name in names:
                    to = Path(path) if is_flat else Path(path, name)
                    shutil.copytree(self.artifacts[name], to, dirs_exist_ok=True)
            case _:
                raise AssertionError(f"cannot stand in for {action}")
        return {}

    def restore(self, path: str, key: str, fallbacks: str) -> dict[str, str]:
        if self.program and key.startswith("touchstone-program-"):
            Path(path, "bin").mkdir(parents=True)
            Path(path, "bin/cargo-touchstone").symlink_to(self.program)
            return {"cache-hit": "true"}
        for prefix in [key, *fallbacks.splitlines()]:
            for (saved_key, saved_path), folder in reversed(self.cache.items()):
                if saved_path == path and saved_key.startswith(prefix):
                    shutil.copytree(folder, path, dirs_exist_ok=True)
                    return {"cache-hit": str(saved_key == key).lower()}
        return {}

    def store(self, path: str) -> Path:
        self.folder.mkdir(exist_ok=True)
        return Path(shutil.copytree(path, self.folder / str(len(os.listdir(self.folder)))))


@dataclass
class Job:
    """One use of the action, and what came of it."""

    action: Path
    workspace: Path
    temp: Path
    services: Services
    # These are the `github` context's values, without that prefix.
    github: dict[str, str]
    environment: dict[str, str]
    code: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict[str, str] = field(default_factory=dict)

    def run(self, inputs: Mapping[str, str]) -> "Job":
        manifest = load(self.action / "action.yml")
        assert inputs.keys() <= manifest["inputs"].keys()
        context = {f"github.{name}": value for name, value in self.github.items()}
        for name, declared in manifest["inputs"].items():
            context[f"inputs.{name}"] = inputs.get(name, declared["default"])
        shutil.rmtree(self.temp, ignore_errors=True)
        self.temp.mkdir()
        for step in manifest["runs"]["steps"]:
            if not holds(step.get("if", ""), context, self.code != 0):
                continue
            if "run" in step:
                outputs = self.run_script(step, context)
            else:
                given = {name: expand(it, context) for name, it in step["with"].items()}
                outputs = self.services.use(step["uses"], given)
            context |= {f"steps.{step.get('id')}.outputs.{k}": v for k, v in outputs.items()}
        for name, declared in manifest["outputs"].items():
            self.outputs[name] = expand(declared["value"], context)
        return self

    def run_script(self, step: Any, context: Mapping[str, str]) -> dict[str, str]:
        assert step["shell"] == "bash"
        files = {name: self.temp / name for name in ("OUTPUT", "PATH", "STEP_SUMMARY")}
        for file in files.values():
            file.write_text("")
        script = self.temp / "step.sh"
        script.write_text(expand(step["run"], context))
        environment = {
            **self.environment,
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(self.action),
            "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_ARCH": "X64",
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": str(self.temp),
            **{f"GITHUB_{k.upper()}": v for k, v in self.github.items() if "." not in k},
            **{f"GITHUB_{name}": str(file) for name, file in files.items()},
            **{name: expand(it, context) for name, it in step.get("env", {}).items()},
        }
        folder = self.workspace / expand(step.get("working-directory", ""), context)
        code, said = run([*BASH, str(script)], folder, environment)
        self.code = self.code or code
        self.log += said
        self.summary += files["STEP_SUMMARY"].read_text()
        for line in files["PATH"].read_text().splitlines():
            self.environment["PATH"] = line + os.pathsep + self.environment["PATH"]
        return dict(line.split("=", 1) for line in files["OUTPUT"].read_text().splitlines())


def run(command: list[str], folder: Path, environment: Mapping[str, str]) -> tuple[int, str]:
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    return done.returncode, done.stdout
