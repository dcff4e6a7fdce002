"""One of the lists in a JSON file is chosen as a sheet is."""

import json

UPLOADER = "A CSV, Excel, JSON or Parquet file, or several together"


def test_a_list_is_chosen_like_a_sheet(app, tmp_path):
    lists = {name: [{"question": f"{name}?", "expected": "x"}] for name in ("train", "test")}
    (tmp_path / "splits.json").write_text(json.dumps(lists))
    app.open("home")
    app.upload(UPLOADER, tmp_path / "splits.json")
    assert "Read the lists “train”, “test”" in app.text
    app.choose("Sheet", "test")
    assert "Read the list “test”, and not “train”" in app.text
