"""Tests the Dockerfile and compose.yaml by reading them, without a container engine."""

import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]


def test_each_process_gets_the_readers_variables_and_can_reach_the_host():
    ours = [service for service in SERVICES.values() if "build" in service]
    wanted = (".env", ["host.docker.internal:host-gateway"])
    assert [(service["env_file"], service["extra_hosts"]) for service in ours] == [wanted] * 3


def test_the_images_client_can_back_up_the_server():
    client = re.search(r"postgresql-client-(\d+)", (ROOT / "Dockerfile").read_text())[1]
    assert int(client) >= int(SERVICES["postgres"]["image"].removeprefix("postgres:"))
