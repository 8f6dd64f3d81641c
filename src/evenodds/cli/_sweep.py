"""`evenodds sweep`"""

from argparse import Namespace
from pathlib import Path

import polars as pl

from evenodds._core import EvenoddsError, replacing, write_text
from evenodds._render import Block, TextTable, number, to_text
from evenodds.pipeline.sweep import run_sweep

IDENTITY = ("model", "calibrator")  # swept or not, these are the columns `model` and `method`


def run(options: Namespace) -> None:
    folder, results = run_sweep(options.overrides)
    settings = [
        dict(override.lstrip("+").partition("=")[::2] for override in r.overrides) for r in results
    ]
    swept = [
        key for key in settings[0] if key not in IDENTITY and len({s[key] for s in settings}) > 1
    ]
    rows = [
        {
            "job": result.job,
            **{key: values[key] for key in swept},
            "model": model,
            "method": method,
            **metrics,
        }
        for result, values in zip(results, settings, strict=True)
        for model, methods in result.metrics.items()
        for method, metrics in methods.items()
    ]
    if rows:
        table = pl.DataFrame(rows, infer_schema_length=None)
        write_text(folder / "results.csv", table.write_csv())
        _draw(
            folder,
            table,
            swept,
            {k: v for result in results for k, v in result.titles.items()},
        )
        print(to_text(_summary(table, swept, folder)))
    failed = [
        f"job {r.job} ({' '.join(r.overrides)}): {cause}" for r in results for cause in r.failures
    ]
    if failed:
        write_text(folder / "failures.txt", "\n".join(failed) + "\n")
        count = sum(bool(result.failures) for result in results)
        raise EvenoddsError(
            "\n  ".join(
                [f"{count} of {len(results)} jobs failed; a rerun does only those.", *failed]
            )
        )


def _draw(folder: Path, table: pl.DataFrame, swept: list[str], titles: dict[str, str]) -> None:
    from evenodds._render import png
    from evenodds.pipeline.sweep import draw_against

    for key in swept or ["method"]:
        with replacing(
            folder / f"by_{''.join(c if c.isalnum() else '_' for c in key)}.png"
        ) as file:
            file.write_bytes(png(draw_against(table, key, titles)))


def _summary(table: pl.DataFrame, swept: list[str], folder: Path) -> list[Block]:
    rows = []
    for (model,), part in table.group_by("model", maintain_order=True):
        for end, row in (("lowest", 0), ("highest", -1)):
            found = part.sort("brier", maintain_order=True).row(row, named=True)
            scores = (number(found[metric]) for metric in ("brier", "log_loss", "ece"))
            rows.append([model, end, found["method"], *(found[key] for key in swept), *scores])
    return [
        TextTable(["model", "Brier is", "method", *swept, "brier", "log_loss", "ece"], rows),
        "These are extremes on the validation rows, so the lowest flatters itself.",
        f"All {len(table)} results: {folder / 'results.csv'}",
    ]
