"""The arguments that say how to read and write table files."""

from argparse import ArgumentParser, BooleanOptionalAction


def add_input(command: ArgumentParser) -> None:
    command.add_argument(
        "file", help="CSV, TSV, gzip of those, Parquet or xlsx; - for standard input"
    )
    command.add_argument("--sheet", help="the sheet of an xlsx file, if several have the columns")


def add_percent(command: ArgumentParser) -> None:
    command.add_argument(
        "--percent",
        action=BooleanOptionalAction,
        help="whether scores without a %% sign are percentages",
    )


def add_outcomes(command: ArgumentParser) -> None:
    add_input(command)
    command.add_argument("--label", required=True, metavar="COL", help="the column of outcomes")
    command.add_argument(
        "--positive",
        metavar="LABEL",
        help="needed unless labels are 0/1, -1/1, true/false or yes/no",
    )
    command.add_argument("--weight", metavar="COL", help="a column of sampling weights")
    command.add_argument("--count", metavar="COL", help="how many rows each row stands for")
    command.add_argument(
        "--cluster", metavar="COL", help="rows that belong together, such as one patient's"
    )
    command.add_argument(
        "--drop-missing", action="store_true", help="drop and count rows with an unreadable value"
    )
    add_percent(command)
    command.add_argument(
        "--bins", type=int, default=10, help="of ECE and the binned methods (default: 10)"
    )
    command.add_argument(
        "--strategy",
        choices=["uniform", "quantile"],
        default="uniform",
        help="equal-width (default) or equal-count bins",
    )


def add_force(command: ArgumentParser) -> None:
    command.add_argument("--force", action="store_true", help="replace an output file that exists")


def add_output(command: ArgumentParser) -> None:
    command.add_argument(
        "-o",
        "--output",
        required=True,
        help=".csv, .tsv, .csv.gz, .tsv.gz or .parquet; - for standard output",
    )
    command.add_argument(
        "--column", default="calibrated", help="the new column's name (default: calibrated)"
    )
    add_force(command)
