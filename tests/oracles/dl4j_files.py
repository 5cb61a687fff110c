"""Writes tests/data/dl4j: a model's zip as it is after being unpacked and zipped again."""

import json
import zipfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "data" / "dl4j"


def main() -> None:
    configuration = {"confs": [{"layer": {"dense": {"nin": 4, "nout": 3}}}]}
    FOLDER.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(FOLDER / "in_folder.zip", "w") as archive:
        member = zipfile.ZipInfo("model/configuration.json")
        archive.writestr(member, json.dumps(configuration), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
