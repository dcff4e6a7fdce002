"""A saved model's tools are pasted or uploaded, shown readably, and compared between versions."""

import json

SEARCH = {
    "name": "search",
    "description": "Search the help pages.",
    "input_schema": {"type": "object", "properties": {"query": {"type": "string"}}},
}


def test_tools_are_uploaded_edited_and_removed(app, lab, workspace, tmp_path):
    workspace.models.save("agent", "lab:small")
    file = tmp_path / "tools.json"
    file.write_text(json.dumps([SEARCH]), encoding="utf-16")
    app.open("models", tab="saved", saved="agent")
    app.upload("Or upload a file of tools", file)
    assert "search(query): Search the help pages." in app.lines
    app.click("Save model")
    assert [tool["name"] for tool in workspace.models.find("agent").tools] == ["search"]
    assert "agent@2 | lab:small | Changed: tools" in app.lines
    assert "Not saved yet." not in app.lines

    app.fill("Tools as JSON", '[{"name": ')
    assert "The tools cannot be read, because the JSON is broken" in app.text
    app.click("Save model")
    assert workspace.models.find("agent").version == 2

    app.fill("Tools as JSON", "")
    app.click("Save model")
    assert workspace.models.find("agent").tools is None
