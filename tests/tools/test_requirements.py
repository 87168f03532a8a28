"""Which packages each system is asked to install, and what is said where one is left out."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from capture import native
from hanim_live.terminal import explained
from humanoid.errors import HanimLiveError

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
SYSTEMS = [*native.VIDEO_SYSTEMS, ("linux", "aarch64"), ("darwin", "x86_64"), ("win32", "ARM64")]


def required(system, machine, minor):
    place = {"sys_platform": system, "platform_machine": machine, "python_version": f"3.{minor}"}
    wanted = map(Requirement, PROJECT["dependencies"])
    return {each.name: each.specifier for each in wanted if not each.marker or each.marker.evaluate(place)}


@pytest.mark.parametrize("minor", range(11, 16))
@pytest.mark.parametrize(("system", "machine"), SYSTEMS)
def test_reinstalling_is_advised_only_where_it_brings_video(system, machine, minor, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(HanimLiveError) as refusal:
        patch.setattr("sys.platform", system)
        patch.setattr("sys.version_info", (3, minor))
        patch.setattr("platform.machine", lambda: machine)
        with native.loading_native_libraries():
            raise ModuleNotFoundError(name="ai_edge_litert")
    packages = required(system, machine, minor)
    assert ("Reinstall" in str(refusal.value)) == ("ai-edge-litert" in packages) == ("mediapipe" in packages)
    assert packages.get("opencv-contrib-python") in (None, packages.get("opencv-python"))


def test_no_system_is_asked_for_a_release_without_wheels():
    assert "ai-edge-litert" not in required("linux", "x86_64", 15)
    assert "5.0.0.93" in required("darwin", "arm64", 12)["opencv-python"]
    assert "0.63" not in required("darwin", "x86_64", 13)["numba"]
    assert "numba" not in required("darwin", "x86_64", 14) | required("win32", "ARM64", 11)
    assert "3.11 to 3.13 on an Intel Mac" in explained(ModuleNotFoundError(name="numba"))
