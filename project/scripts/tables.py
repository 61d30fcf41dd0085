"""How the measuring commands print."""

import argparse
import os
import platform
import re
from pathlib import Path
from typing import Any

import spacy
import srsly
from wasabi import msg

LEARNERS = ("naive_bayes", "perceptron", "svm", "logistic")


def percent(share: float) -> float:
    return round(100 * float(share), 1)


def show(title: str, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    msg.divider(title)
    header = list(dict.fromkeys(column for row in rows for column in row))
    msg.table(
        [[row.get(column, "") for column in header] for row in rows], header=header, divider=True
    )
    return rows


def save(results: dict[str, Any], output: Path) -> None:
    msg.text(f"Measured on {hardware()}.")
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_json(output, {"hardware": hardware(), **results})


def output_argument(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("output", type=Path, help="a JSON file for the tables")
    return Path(parser.parse_args().output)


def hardware() -> str:
    cpu_info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpu_info.read_text()) if cpu_info.exists() else None
    processor = model[1] if model else platform.machine()
    versions = f"Python {platform.python_version()}, spaCy {spacy.about.__version__}"
    return f"{processor}, {os.cpu_count()} cores, {versions}"
