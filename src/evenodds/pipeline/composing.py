"""Settings from conf/, by Hydra."""

from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from evenodds._core import EvenoddsError, unknown
from evenodds.pipeline.paths import CONF
from evenodds.pipeline.settings import Settings, validated

CONFIG_ERRORS = (HydraException, OmegaConfBaseException, yaml.YAMLError)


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


def config_error(error: Exception) -> EvenoddsError:
    return EvenoddsError(
        f"Correct conf/ or the override: {str(error).partition('Config search')[0].strip()}"
    )


def resolved(config: DictConfig) -> Any:
    try:
        return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except CONFIG_ERRORS as error:
        raise config_error(error) from None


def composed(overrides: list[str]) -> Any:
    try:
        with initialize_config_dir(conf_folder(), version_base=None):
            return resolved(compose("config", overrides))
    except CONFIG_ERRORS as error:
        raise config_error(error) from None


def checked(values: Any) -> Settings:
    """The schema's checks, and those that need the register of methods."""
    from evenodds.calibration import METHODS

    settings = validated(values)
    for name, calibrator in settings.calibrators.items():
        if calibrator.method not in METHODS:
            raise unknown(f"calibrators.{name}.method", calibrator.method, METHODS)
    return settings
