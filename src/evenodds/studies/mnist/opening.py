"""The report's first screen: the sources, and the published accuracies beside ours."""

from collections.abc import Iterator

from evenodds._render import Block, Line, Link, TextTable, number, span
from evenodds.pipeline import RAW, Run
from evenodds.studies.mnist.claims import PUBLISHED_ACCURACY, STUDY_METHODS
from evenodds.studies.synthetic.study import ARTICLE as SECOND_ARTICLE

ARTICLE = Link(
    "A guide to model calibration", "https://wttech.blog/blog/2021/a-guide-to-model-calibration/"
)
SOURCES = Line(
    [
        "The study is Wojciech Blachowski's ",
        ARTICLE,
        " (2021). Its two calibrators are called binned_sigmoid and binned_isotonic here. A second "
        "article, ",
        SECOND_ARTICLE,
        ", uses simulated data. MNIST is by Yann LeCun, Corinna Cortes and Christopher Burges "
        "(CC BY-SA 3.0).",
    ]
)


def tabulate_published(run: Run) -> Iterator[Block]:
    def in_percent(value: float | None) -> str:
        return "no fit" if value is None else number(100 * value, 2)

    after = [each for each in (*STUDY_METHODS[1:], run.featured) if each in run.methods]
    methods = list(dict.fromkeys([RAW, *after]))
    spread = [f"Our {len(run.replicates)} seeds"] if run.replicates else []
    header = ["Model", "Published accuracy, %", "Ours", *spread, "Our Brier score"]
    header += [f"After {method}" for method in methods[1:]]
    rows = []
    for model in run.models:
        published = PUBLISHED_ACCURACY.get(model)
        accuracies = [100 * each for each in run.values(model, RAW, "accuracy")]
        briers = (run.mean(model, method) for method in methods)
        rows.append(
            [
                run.title(model),
                in_percent(published[0]) if published else "",
                in_percent(run.mean(model, RAW, "accuracy")),
                *(span(accuracies, 2) for _ in spread),
                *("no fit" if brier is None else number(brier) for brier in briers),
            ]
        )
    yield TextTable(header, rows)
    means = f"Ours are means {run.basis}. " if run.replicates else ""
    yield f"{means}Accuracies are before calibration; the first appendix has those after it."
