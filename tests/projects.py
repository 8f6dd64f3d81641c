"""Real copies of the project, driven by real commands."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
COPIED = (
    "src conf studies/dvc.yaml studies/synthetic/dvc.yaml data/mnist dvc.yaml params.yaml "
    "Makefile .dvc/config .dvc/.gitignore .dvcignore .gitignore .gitattributes reports/.gitignore"
)
MODELS = [
    "logistic_regression",
    "random_forest",
    "h2o_naive_bayes",
    "h2o_deep_learning",
    "keras_mlp",
]


class Project:
    def __init__(self, root, programs=Path(sys.executable).parent):
        self.root = root
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("EVENODDS_", "DVC_", "GIT_"))
        }
        self.env = inherited | {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "DVC_SITE_CACHE_DIR": str(root.parent / "dvc-site"),
        }
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.org"}

    @classmethod
    def from_source(cls, root, experiment="smoke"):
        for name in COPIED.split():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy2)(ROOT / name, root / name)
        project = cls(root)
        project.edit("conf/config.yaml", "experiment: study", f"experiment: {experiment}")
        project.run("git", "init", "--quiet")
        return project

    def copy(self, root):
        shutil.copytree(self.root, root, symlinks=True)
        return Project(root)

    def start(self, *command):
        return subprocess.Popen(
            command,
            cwd=self.root,
            env=self.env,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )

    def run(self, *command, fails=False):
        process = self.start(*command)
        output = process.communicate(timeout=900)[0]
        assert bool(process.returncode) == fails, output
        assert "Traceback" not in output, output
        return output

    def repro(self, *arguments):
        """The stages that ran after compose, and the models that were really trained."""
        output = self.run("dvc", "repro", *arguments)
        return set(re.findall(r"Running stage '(.*)'", output)) - {"compose"}, trained_in(output)

    def make(self, *arguments, fails=False):
        """Run a target of the Makefile in the environment that runs the tests."""
        if not (self.root / ".venv").exists():
            (self.root / ".venv").symlink_to(sys.prefix)
            self.append(".git/info/exclude", ".venv\n")
        return self.run("make", "--old-file=setup", *arguments, fails=fails)

    def clone(self, root):
        self.run("git", "clone", "--quiet", ".", root)
        return Project(root)

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def append(self, name, text="\n# edited\n"):
        with (self.root / name).open("a") as file:
            file.write(text)

    def commit(self, message="work"):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", message)

    def json(self, name):
        return json.loads((self.root / name).read_text())

    def results(self, *patterns):
        patterns = patterns or ("reports/**/*.*", "data/predictions/*")
        return {
            str(f.relative_to(self.root)): f.read_bytes()
            for p in patterns
            for f in self.root.glob(p)
        }

    def processes(self):
        """All that are still working in this folder."""
        found = psutil.process_iter(["cwd", "status", "cmdline"])
        return [
            p
            for p in found
            if p.info["status"] != "zombie" and str(self.root) in (p.info["cwd"] or "")
        ]

    def wait_for(self, words):
        return wait_until(
            lambda: next(
                (p for p in self.processes() if words in " ".join(p.info["cmdline"] or [])), None
            )
        )


def trained_in(output):
    return set(re.findall(r"Trained ([\w/]+) in", output))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return result
