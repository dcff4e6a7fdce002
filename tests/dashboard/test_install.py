"""Evalcore installed outside the checkout, from a wheel and from a git URL."""

import os
import subprocess
import sys
import sysconfig
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browser import click, visit
from tests.support.dashboard import fresh_dashboard
from tests.support.tools import ROOT, need

pytestmark = [pytest.mark.install, pytest.mark.browser]


def pip(*arguments):
    flags = ["--quiet", "--no-deps", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *flags], check=True)


def build_wheel(folder):
    """Build the wheel, and see that it installs nothing beside the one package."""
    pip("wheel", ROOT, "--wheel-dir", folder)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        files = [name for name in archive.namelist() if "dist-info" not in name]
    assert {name.split("/")[0] for name in files} == {"evalcore"}
    return wheel


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_installed_command_opens_the_dashboard_with_its_theme_and_demos(way, page, tmp_path):
    """The new environment borrows the dependencies, but cannot see the checkout."""
    if way == "wheel":
        source = build_wheel(tmp_path)
    else:
        need((ROOT / ".git").exists(), "this is no git checkout")
        source = f"git+{ROOT.as_uri()}"
    site = tmp_path / "site"
    pip("install", source, "--target", site, "--no-compile")
    (script,) = (site / "bin").glob("evalcore*")
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    with fresh_dashboard(
        command=[sys.executable, "-S", script], cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}
    ) as url:
        visit(page, url)
        expect(page.get_by_role("button", name="Try the open-ended demo")).to_have_css(
            "background-color", "rgb(11, 99, 182)"
        )
        click(page, "Open the demo")
        expect(page.get_by_text("is better than flan-t5-base")).to_be_visible()
        visit(page, url)
        click(page, "Try the open-ended demo")
        expect(page.get_by_text("How the answers differ")).to_be_visible()
