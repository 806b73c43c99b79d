"""What cody works out for a sandbox without starting one."""

import sys

import pytest

from cody.confine import probe, srt
from cody.confine.access import Confinement


@pytest.mark.parametrize(
    ("platform", "programs", "command"),
    [
        ("win32", ["srt"], "srt windows-install"),
        ("win32", [], "npm install -g @anthropic-ai/sandbox-runtime && srt windows-install"),
        ("linux", ["dnf"], "sudo dnf install -y bubblewrap"),
        ("darwin", [], None),
    ],
)
def test_the_command_that_gives_a_system_its_sandbox(monkeypatch, platform, programs, command):
    monkeypatch.setattr(probe, "find_program", programs.__contains__)
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(sys, "platform", platform)
        assert probe.mending_command() == command


@pytest.mark.parametrize("network", [True, False])
def test_only_setup_reaches_the_registries_and_the_users_mirror(network):
    env = {"PIP_INDEX_URL": "https://me:secret@mirror.example/simple"}
    domains = srt._domains(Confinement("srt", [], network=network), env)
    assert ("mirror.example" in domains, "pypi.org" in domains) == (network, network)
