"""Which of `fit`'s weights, groups and parameters go to the model, and which to the splitter."""

import warnings
from typing import Any, NamedTuple

from sklearn import get_config
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing

from evenodds.models._adapter import Adapter, Vector


class Routes(NamedTuple):
    weights: Vector | None  # for the adapter to place; under routing they are among the options
    model_options: dict[str, Any]
    split_options: dict[str, Any]


def make_router(wrapper: Any, model: Any, cv: Any) -> Any:
    router = MetadataRouter(owner=type(wrapper).__name__).add_self_request(wrapper)
    router.add(model=model, method_mapping=MethodMapping().add(caller="fit", callee="fit"))
    return router.add(splitter=cv, method_mapping=MethodMapping().add(caller="fit", callee="split"))


def route(
    wrapper: Any,
    given: Adapter,
    weights: Vector | None,
    groups: Vector | None,
    params: dict[str, Any],
) -> Routes:
    """Follow the requests of metadata routing where it is on and the model can make them."""
    fixed = wrapper.fit_options or {}
    for_split = {} if groups is None else {"groups": groups}
    if get_config()["enable_metadata_routing"] and hasattr(given.model, "get_metadata_routing"):
        offered = params if weights is None else params | {"sample_weight": weights}
        if wrapper.get_metadata_routing().consumes("fit", for_split):
            offered = offered | for_split
        routed = process_routing(wrapper, "fit", **offered)
        return Routes(None, fixed | dict(routed.model.fit), for_split | dict(routed.splitter.split))
    options = fixed | params | (for_split if for_split and given.takes_groups else {})
    if any(name.endswith("sample_weight") for name in options) and not given.takes_weights:
        return Routes(None, options, for_split)  # the user has found them a way in
    return Routes(_weights_for(given, weights), options, for_split)


def _weights_for(adapter: Adapter, weights: Vector | None) -> Vector | None:
    """The weights, if the model takes them. The calibrator has them in either case."""
    if weights is None or adapter.takes_weights:
        return weights
    warnings.warn(
        f"{type(adapter.model).__name__} takes no sample_weight for these rows, so the weights "
        "go to the calibrator alone. To train with them too, use a model that takes weights.",
        stacklevel=2,
    )
    return None
