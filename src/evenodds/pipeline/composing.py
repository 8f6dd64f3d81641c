"""Settings from conf/, by Hydra."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import hydra
import yaml
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from evenodds._core import EvenoddsError, unknown
from evenodds.pipeline.settings import Calibration, Settings, validate
from evenodds.pipeline.workspace import CONF


@contextmanager
def naming_faults() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        cause = str(error).partition("Config search")[0].strip()
        raise EvenoddsError(f"Correct conf/ or the override: {cause}") from None


def conf_folder() -> str:
    if not (CONF / "config.yaml").exists():
        raise EvenoddsError(
            "There is no conf/config.yaml here. Change to a study's folder, "
            "or make one with `evenodds init DIR`."
        )
    for file in sorted(CONF.glob("*/*.yaml")):
        text, group = file.read_text("utf-8-sig"), file.parent.name
        if text.startswith("---") and "# @package" in text:
            raise EvenoddsError(
                f"Delete the first line of {file}: it hides `# @package` from Hydra."
            )
        header = f"# @package {group}s.{file.stem}"
        if group in ("model", "calibrator") and text.partition("\n")[0].strip() != header:
            # A copied file would otherwise overwrite the settings of the one it came from.
            raise EvenoddsError(f"The first line of {file} must be: {header}")
    return str(CONF.resolve())


def compose_config(overrides: Sequence[str], *, with_hydra: bool = False) -> DictConfig:
    usable = without_null_deletions(overrides)
    with naming_faults(), hydra.initialize_config_dir(conf_folder(), version_base=None):
        return hydra.compose("config", usable, return_hydra_config=with_hydra)


def without_null_deletions(overrides: Sequence[str]) -> list[str]:
    """Leave out `~key` where the key is null already, since Hydra would call it absent."""

    def is_null(key: str) -> bool:
        return OmegaConf.select(compose_config([]), key, default="absent") is None

    return [each for each in overrides if not (each.startswith("~") and is_null(each[1:]))]


def resolve(config: DictConfig) -> Any:
    with naming_faults():
        return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)


def compose_values(overrides: Sequence[str]) -> Any:
    return resolve(compose_config(overrides))


def check_settings(values: Any) -> Settings:
    """Apply the schema's checks, and those that need the register of methods."""
    from evenodds.calibration import METHODS

    settings = validate(values)
    for name, calibrator in settings.calibrators.items():
        if isinstance(calibrator, Calibration) and calibrator.method not in METHODS:
            raise unknown(f"calibrators.{name}.method", calibrator.method, METHODS)
    return settings
