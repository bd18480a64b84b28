"""show() in a real JupyterLab."""

import json
import os
import re
import subprocess
import sys

import pytest
from report import Report, wait_until

CELL = """import os, time, numpy as np, voxscope
view = voxscope.show(np.zeros((3, 4, 5)))
step = 0
while not os.path.exists("stop"):
    view.update(np.full((3, 4, 5), step := step + 1.0))
    time.sleep(0.05)
view"""


@pytest.fixture(params=["proxied", "direct"])
def lab(request, tmp_path):
    """The URL of a notebook, under a name that the viewer does not know, and a path prefix."""
    cell = {"cell_type": "code", "id": "a", "metadata": {}, "source": CELL, "outputs": []}
    notebook = {
        "cells": [cell | {"execution_count": None}],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook))
    settings = {
        "ServerApp": {
            "ip": "127.0.0.1",
            "port": 0,
            "base_url": "/user/a/",
            "local_hostnames": ["hub.localhost"],
            "jpserver_extensions": {"jupyter_server_proxy": request.param == "proxied"},
        },
        "LabApp": {"news_url": None, "extension_manager": "readonly"},
    }
    (tmp_path / "jupyter_lab_config.json").write_text(json.dumps(settings))
    folders = dict.fromkeys(["HOME", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"], str(tmp_path))
    path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    with (
        (tmp_path / "lab.log").open("w") as log,
        subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"],
            cwd=tmp_path,
            env=os.environ | folders | {"PATH": path},
            stderr=log,
        ) as server,
    ):
        try:
            pattern = r"127\.0\.0\.1:(\d+)/user/a/lab(\?token=\w+)"
            found = wait_until(lambda: re.search(pattern, (tmp_path / "lab.log").read_text()))
            yield (
                request.param,
                f"http://hub.localhost:{found[1]}/user/a/lab/tree/a.ipynb{found[2]}",
            )
        finally:
            server.terminate()


def test_it_appears_in_the_cell_and_follows_updates(lab, new_page, tmp_path):
    route, url = lab
    page = new_page((1400, 1000))
    page.goto(url)

    def run_cell():
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Cell .cm-content").first.click()
        page.keyboard.press("Control+Enter")

    def viewers():
        page.wait_for_timeout(20)
        return [Report(report) for report in tmp_path.glob("*.report")]

    run_cell()
    frame = page.locator("iframe[title=voxscope]")
    canvas = frame.content_frame.locator("canvas")
    if route == "proxied":
        wait_until(lambda: frame.get_attribute("src").startswith("/user/a/proxy/"))
    pictures = set()
    wait_until(lambda: pictures.add(canvas.evaluate("it => it.toDataURL()")) or len(pictures) > 5)
    (first,) = viewers()
    assert float(first.text("status.voxel").split("=")[1]) > 1
    canvas.click(position={"x": 300, "y": 8})
    page.keyboard.press("?")
    wait_until(lambda: first.text("dialog") == "Mouse and keys")
    assert frame.get_attribute("src").partition("#")[2] not in (tmp_path / "lab.log").read_text()

    # Another run of the cell takes the first one's place.
    (tmp_path / "stop").touch()
    run_cell()
    wait_until(lambda: len(viewers()) == 2 and not first.is_running())
    page.get_by_text("| Idle").wait_for()
    assert frame.count() == 1
