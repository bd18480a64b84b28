"""repair_wheel.py WHEEL FOLDER: adds the libraries that it needs, all but the C library."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import auditwheel.main
import auditwheel.policy
from auditwheel.libc import Libc
from auditwheel.wheeltools import InWheel

# manylinux counts on the system's copy of these. Ours must be newer, or a server may lack them.
CARRIED = ("libstdc++.so.6", "libgcc_s.so.1", "libz.so.1", "libexpat.so.1")
# Dear ImGui links these for back ends that voxscope never calls. Without them, the commands run on
# a server that has no OpenGL; the window loads the system's when it opens.
UNUSED = ("libGL.so.1", "libSDL2-2.0.so.0", "libvulkan.so.1")
UNUSED_FUNCTION = re.compile(r"gl[A-Z]|SDL_|vk[A-Z]")


def relax_policy(scratch: Path) -> None:
    """auditwheel has no option to carry a library that its policy allows."""
    files = auditwheel.policy._POLICY_JSON_MAP
    policies = json.loads(files[Libc.GLIBC].read_text())
    for policy in policies:
        policy["lib_whitelist"] = [name for name in policy["lib_whitelist"] if name not in CARRIED]
        for machine, versions in policy["symbol_versions"].items():
            policy["symbol_versions"][machine] = {"GLIBC": versions["GLIBC"]}
    files[Libc.GLIBC] = scratch / "policy.json"
    files[Libc.GLIBC].write_text(json.dumps(policies))


def drop_unused_libraries(imgui: Path, scratch: Path) -> None:
    wanted = subprocess.check_output(["nm", "-Du", "--format=just-symbols", imgui], text=True)
    names = scratch / "names"
    names.write_text("".join(f"{it} abort\n" for it in wanted.split() if UNUSED_FUNCTION.match(it)))
    subprocess.run(["patchelf", "--rename-dynamic-symbols", names, imgui], check=True)
    for library in UNUSED:
        subprocess.run(["patchelf", "--remove-needed", library, imgui], check=True)


def restore_guests(plain: Path, content: Path) -> None:
    """What is loaded into other programs must not bring a second libgcc_s there."""
    with zipfile.ZipFile(plain) as wheel:
        for guest in [*content.glob("voxscope/_native*.so"), *content.glob("**/libcupti.so")]:
            guest.write_bytes(wheel.read(guest.relative_to(content).as_posix()))
            if guest.name.startswith("_native"):
                subprocess.run(["patchelf", "--remove-rpath", guest], check=True)


def add_licences(libraries: Path, folder: Path) -> None:
    """Of the conda packages that the libraries come from."""
    names = {"lib/" + re.sub(r"-[0-9a-f]{8}\.", ".", it.name) for it in libraries.iterdir()}
    for record in Path(sys.prefix).glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if names.isdisjoint(package["files"]) and package["name"] != "cuda-cupti":
            continue
        place = folder / package["name"]
        place.mkdir()
        (place / "PACKAGE").write_text("{name} {version}: {license}\n".format_map(package))
        for text in Path(package["extracted_package_dir"]).glob("info/licenses/**/*"):
            if text.is_file():
                shutil.copy(text, place)


def main(plain: Path, folder: Path, scratch: Path) -> None:
    relax_policy(scratch)
    # conda-forge's start-up code is marked as x86-64-v2, which processors have had since 2009.
    left_out = (*UNUSED, "libcuda.so.1")
    options = ["--strip", "--disable-isa-ext-check", *(f"--exclude={name}" for name in left_out)]
    sys.argv = ["auditwheel", "repair", *options, "--wheel-dir", str(scratch), str(plain)]
    if status := auditwheel.main.main():
        sys.exit(status)
    (repaired,) = scratch.glob("*.whl")
    folder.mkdir(exist_ok=True)
    with InWheel(repaired, folder / repaired.name) as content:
        (imgui,) = content.glob("voxscope.libs/libimgui*")
        drop_unused_libraries(imgui, scratch)
        restore_guests(plain, content)
        add_licences(imgui.parent, next(content.glob("*.dist-info/licenses")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), Path(temporary))
