"""The studies that the setting `study` can name."""

from evenodds._core import unknown
from evenodds.pipeline import MAIN, Job, Settings, Workspace, jobs_of, trained_workspaces
from evenodds.studies._experiment import Experiment
from evenodds.studies._own import OwnStudy
from evenodds.studies._study import Study
from evenodds.studies.mnist.study import Mnist
from evenodds.studies.synthetic.study import Synthetic

PUBLISHED: dict[str, type[Study]] = {"mnist": Mnist, "synthetic": Synthetic}


def study_of(settings: Settings, workspace: Workspace = MAIN) -> Study:
    if settings.study is None:
        return OwnStudy(settings, workspace)
    if settings.study not in PUBLISHED:
        raise unknown("study", settings.study, PUBLISHED)
    study = PUBLISHED[settings.study](settings, workspace)
    return study if study.applies() else OwnStudy(settings, workspace)


def experiment_named(name: str | None, settings: Settings) -> Experiment:
    experiments = {each.name: each for each in study_of(settings).experiments()}
    if name not in experiments:
        raise unknown("side study of these settings", name, experiments)
    return experiments[name]


def recorded_jobs() -> dict[Workspace, list[Job]]:
    """The jobs that conf/ gives today for each workspace that holds predictions."""
    from evenodds.pipeline import current_settings  # it loads Hydra, which few stages need

    settings = current_settings(as_last_run=True)
    jobs = {each.workspace: each.jobs() for each in study_of(settings).experiments()}
    for workspace in trained_workspaces():
        if workspace.params.exists():
            jobs[workspace] = jobs_of(current_settings(workspace, as_last_run=True))
    return {workspace: jobs[workspace] for workspace in trained_workspaces() if workspace in jobs}
