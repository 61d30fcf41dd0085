"""Label Studio's SDK as the judge of our tasks, and an annotator who agrees with them."""

import json
from pathlib import Path

import pytest


def validated(tasks, config):
    sdk = pytest.importorskip("label_studio_sdk.label_interface")
    interface = sdk.LabelInterface(config)
    interface.validate()
    for task in tasks:
        assert set(task) == {"data", "predictions"}
        assert interface.validate_task({"data": task["data"]})  # it crashes on `predictions`
        [prediction] = task["predictions"]
        assert interface.validate_prediction(prediction, return_errors=True) == []
    return interface


def values(task):
    return [result["value"] for result in task["predictions"][0]["result"]]


def submit(tasks, file):
    """Writes the export of a project in which each prediction was submitted as it stood."""
    done = [
        task | {"id": number, "annotations": [{"result": task["predictions"][0]["result"]}]}
        for number, task in enumerate(tasks, start=1)
    ]
    Path(file).write_text(json.dumps(done))
    return file
