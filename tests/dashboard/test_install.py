"""Installed outside the checkout, from a wheel and from a git URL."""

import os
import subprocess
import sys
import sysconfig
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browser import click, dashboard, visit
from tests.support.tools import ROOT, need

pytestmark = [pytest.mark.install, pytest.mark.browser]


def pip(*arguments):
    subprocess.run(
        [sys.executable, "-m", "pip", *map(str, arguments), "--quiet", "--no-deps"], check=True
    )


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_installed_command_opens_the_dashboard_with_its_theme_and_demo(way, page, tmp_path):
    """The new environment borrows the dependencies, but cannot see the checkout."""
    if way == "wheel":
        pip("wheel", ROOT, "--wheel-dir", tmp_path)
        (source,) = tmp_path.glob("*.whl")
        assert {
            name.split("/")[0]
            for name in zipfile.ZipFile(source).namelist()
            if "dist-info" not in name
        } == {"evalcore"}
    else:
        source = (
            need((ROOT / ".git").exists(), "this is no git checkout") and f"git+{ROOT.as_uri()}"
        )
    pip("install", source, "--target", tmp_path / "site")
    (command,) = (tmp_path / "site" / "bin").glob("evalcore*")
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    with dashboard(
        command=[sys.executable, "-S", command], cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}
    ) as url:
        visit(page, url)
        expect(page.get_by_role("button", name="Open the demo")).to_have_css(
            "background-color", "rgb(11, 99, 182)"
        )
        click(page, "Open the demo")
        expect(page.get_by_text("is better than flan-t5-base")).to_be_visible()
