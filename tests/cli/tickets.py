"""A table of tickets with several columns, in any format."""

import csv
import json
from itertools import product
from pathlib import Path

import openpyxl

FLAGS = "--text-column subject --text-column body --feature-column channel"
CASES = product(["refund", "parcel"], ["late", "wrong"], ["email", "phone"], range(8))
ROWS = [
    {"ticket": f"T{i}", "subject": f"My {a}", "body": f"It is {b} {n}", "channel": c}
    | {"label": f"{a}-{b}-{c}"}
    for i, (a, b, c, n) in enumerate(CASES)
]
"""Only all three columns together tell the label."""
LABELS = [row["label"] for row in ROWS]


def save(name, rows=ROWS, columns=None):
    columns = columns or list(rows[0])
    table = [columns, *([row[column] for column in columns] for row in rows)]
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        book.save(name)
    elif name.endswith(".jsonl"):
        lines = (json.dumps(dict(zip(columns, row, strict=True))) for row in table[1:])
        Path(name).write_text("\n".join(lines))
    elif name.endswith(".json"):
        Path(name).write_text(json.dumps({c: dict(enumerate(r[c] for r in rows)) for c in columns}))
    else:
        with open(name, "w", newline="") as file:
            csv.writer(file, delimiter="\t" if name.endswith(".tsv") else ",").writerows(table)
    return name
