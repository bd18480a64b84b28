"""The manual is true: its examples run, and what it points to is there."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from report import PROGRAM

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = (
    "info sample slice render figure diff stats launch report replay code lessons doctor verify "
    "bench"
)


def examples_in(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    lines = [re.sub(r"\s+# .*", "", line) for block in blocks for line in block.splitlines()]
    return [line for line in lines if line.startswith("voxscope ")]


def make_named_files(folder):
    """Those that the examples take a reader to have."""
    study = ROOT / "tests/data/ordinary-files/names-in-bids-table"
    for name in ("scan", "scan_01", "zmap"):
        shutil.copy(next(study.rglob("*T1w.nii.gz")), folder / f"{name}.nii.gz")
    for name in ("labels", "labels_01", "atlas", "truth", "model", "predicted_01"):
        shutil.copy(next(study.rglob("*dseg.nii.gz")), folder / f"{name}.nii.gz")
    for name in ("names.txt", "atlas-names.txt"):
        (folder / name).write_text("1 Liver\n")
    shutil.copytree(ROOT / "tests/data/zarr/ome-0.4.zarr", folder / "scan.ome.zarr")
    np.save(folder / "velocity.npy", np.ones((5, 6, 7, 3), np.float32))
    (folder / "run").mkdir()
    for step in range(3):
        np.save(folder / f"run/u_{step}.npy", np.full((5, 6, 7), step, np.float32))
    (folder / "dump.raw").write_bytes(bytes(1024 * 120 * 9))
    for name, stored in {"resample": "edited", "good": "blur-mended", "bad": "blur"}.items():
        shutil.copy(ROOT / f"tests/data/captures/checked/{stored}.vxcap", folder / f"{name}.vxcap")
    (folder / "train.py").touch()
    (folder / "a.out").symlink_to(shutil.which("true"))


@pytest.mark.parametrize("page", filter(examples_in, PAGES), ids=lambda page: page.name)
def test_examples_run(page, desktop, tmp_path):
    make_named_files(tmp_path)
    for line in examples_in(page):
        first = line.split()[1]
        opens_window = first not in COMMANDS.split() and not re.search("--no-window|--screen", line)
        # A screenshot ends the window once it has settled, and fails if a file does not open.
        start = "voxscope capture" if first == "capture" else "voxscope"
        ending = "--idle 0.01" if "--serve" in line else "--screenshot shot.png"
        command = line.replace(start, f"{start} {ending}", 1) if opens_window else line
        script = f'voxscope() {{ "{PROGRAM}" "$@"; }}; {command}'
        result = subprocess.run(
            ["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True
        )
        # Its options and its event have been accepted by then.
        if first == "replay" and re.search("needs an NVIDIA GPU|code is for sm_90", result.stderr):
            continue
        assert result.returncode == 0, f"{line}\n{result.stderr}"
        for output in re.findall(r"(?:-o|--screenshot) (\S+)", command):
            assert (tmp_path / output).stat().st_size > 0, line
        (tmp_path / "shot.png").unlink(missing_ok=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text()
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub("`.*?`", "", text)):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]
    folders = "|".join(it.name for it in ROOT.iterdir() if it.is_dir() and "build" not in it.name)
    for path in re.findall(rf"`((?:{folders})/[a-z0-9_/.]*)[` ]", text):
        assert path.startswith("dist") or (ROOT / path).exists(), path
