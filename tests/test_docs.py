"""The manual's examples run, from the installed package too."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from projects import ROOT, Project

from evenodds import METHODS

FIXTURES = Path(__file__).parent / "fixtures" / "calibrators-v1"
UV = Path(sys.executable).with_name("uv")


def examples(page):
    return re.findall(r"(?ms)^```(python|sh)\n(.*?)^```", (ROOT / "docs" / page).read_text())


def python_of(page):
    return "\n".join(code for language, code in examples(page) if language == "python")


def test_the_api_reference(tmp_path):
    Project(tmp_path).run(sys.executable, "-W", "error", "-c", python_of("api.md"))
    assert (tmp_path / "reliability.png").exists()


def follow(page, project):
    """What each of a page's examples prints."""
    return [
        project.run(*(["sh", "-e"] if kind == "sh" else ["python"]), "-c", code)
        for kind, code in examples(page)
    ]


@pytest.mark.slow
def test_the_fraud_tutorial(tmp_path):
    _, fit, _, _, april, may, trend = follow("tutorial-fraud.md", Project(tmp_path))
    assert "Expect a gain" in fit
    assert re.search("risk: (Undecided|Calibrated)", april)
    assert "too low" in may
    assert may.endswith("exit 3\n")
    assert "Miscalibrated in 1 of 3 groups: 2026-05." in trend


def test_the_hospitals_tutorial(tmp_path):
    _, report, fit = follow("tutorial-hospitals.md", Project(tmp_path))
    assert re.search(r"(?m)^North .* miscalibrated, too low$", report)
    assert re.search(r"(?m)^South .* miscalibrated, too high, too spread out$", report)
    assert len(re.findall(r"(?m)^(East|West) .* undecided$", report)) == 2
    assert "Expect a gain" in fit


def test_the_notebook_prints_what_it_shows(tmp_path):
    cells = json.loads((ROOT / "docs/notebook.ipynb").read_text())["cells"]
    cells = [cell for cell in cells if cell["cell_type"] == "code"]
    code = "\n".join("".join(cell["source"]) for cell in cells)
    shown = "".join("".join(out.get("text", [])) for cell in cells for out in cell["outputs"])
    printed = Project(tmp_path).run(sys.executable, "-W", "error", "-c", code)

    def shortened(text):  # the last digits may differ between processors
        return re.sub(r"(\.\d{8})\d+", r"\1", text)

    assert shortened(printed) == shortened(shown)


def test_the_example_calibrator(tmp_path):
    use = (
        "import evenodds; print(evenodds.Calibrator('base_rate').fit([.1, .2], [0, "
        "1]).predict([1]))"
    )
    assert (
        Project(tmp_path).run(sys.executable, "-c", python_of("architecture.md") + use) == "[0.5]\n"
    )


@pytest.mark.parametrize("method", METHODS)
def test_the_format_page_is_enough_to_apply_a_calibrator(method):
    names = {}
    exec(python_of("calibrator-format.md"), names)
    document, expected = (
        json.loads((FIXTURES / f"{name}.json").read_text()) for name in (method, "predictions")
    )
    found = [names["calibrate"](document, score) for score in expected["scores"]]
    assert found == pytest.approx(expected[method], rel=1e-10)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text().lower())
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("reports/**/README.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in anchors(target), (page, anchor)


def test_importing_loads_no_framework():
    heavy = "{'tensorflow', 'keras', 'h2o', 'dvc', 'hydra', 'matplotlib'}"
    code = (
        f"import sys, evenodds as e; e.Calibrator, e.audit, e.CalibratedModel; print({heavy} & "
        f"{{*sys.modules}})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def installed(folder, *requirement):
    """An empty folder, and on its PATH a new environment from the cache of `make setup`."""
    if not UV.exists():
        pytest.skip("needs uv, which `make setup` installs")
    (folder / "work").mkdir(exist_ok=True)
    project = Project(folder / "work", folder / "env/bin")
    project.run(
        UV, "venv", "--quiet", "--allow-existing", "--python", sys.executable, folder / "env"
    )
    project.run(
        UV,
        "pip",
        "install",
        "--quiet",
        "--offline",
        "--python",
        folder / "env/bin/python",
        *requirement,
    )
    return project


@pytest.mark.slow
def test_the_tutorial_and_a_study_from_the_wheel(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    (wheel,) = tmp_path.glob("*.whl")
    pins = ("--constraint", ROOT / "requirements.txt")
    project = installed(tmp_path, wheel, *pins)
    output = follow("tutorial.md", project)
    assert "Miscalibrated" in output[1]
    assert "Expect a gain" in output[2]
    assert "calibrated: Undecided" in output[3]
    assert re.search(r"score minus calibrated( +\+\S+ \(\+\S+ to \+\S+\)){2}", output[3])

    refusal = project.run("evenodds", "init", "study", fails=True)
    requirement = re.search(r'pip install "(evenodds\[pipeline\] @ file:.*whl)"', refusal)[1]
    installed(tmp_path, requirement, *pins).run("evenodds", "init", "study")
    study = Project(project.root / "study", tmp_path / "env/bin")
    study.env["EVENODDS_OVERRIDES"] = "model=linear_svm"
    assert study.repro("train")[1] == {"linear_svm"}
    study.env["EVENODDS_OVERRIDES"] = "model=keras_mlp"
    assert "evenodds[keras] @ file:" in study.run("dvc", "repro", fails=True)


@pytest.mark.slow
def test_every_extra_from_a_git_url(tmp_path):
    requirement = f"evenodds[h2o,keras,pipeline,ray] @ git+{ROOT.as_uri()}"
    project = installed(tmp_path, requirement, "--constraint", ROOT / "requirements.txt")
    project.run("evenodds", "init", ".")
    project.edit(
        "conf/experiment/own.yaml", "linear_svm]", "linear_svm, h2o_naive_bayes, keras_mlp]"
    )
    assert len(project.repro()[1]) == 6
    project.run("evenodds", "sweep", "model=linear_svm", "bins=4,8")
    project.run("python", "-c", "import hydra_plugins.hydra_ray_launcher, ray")
