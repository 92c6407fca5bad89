"""Measures how often mail or work is lost, by repeating the random-history and killed-worker tests."""

import os
import subprocess
import sys
from collections.abc import Iterator
from xml.etree import ElementTree

from bench.lab import Lab, Row

HISTORIES = 60
KILL_ROUNDS, KILLS_A_ROUND = 10, 20


def count_passed(lab: Lab, test: str, **variables: int) -> int:
    report = lab.new_folder().with_suffix(".xml")
    subprocess.run(
        [sys.executable, "-m", "pytest", test, "-n3", f"--junitxml={report}"],
        env=os.environ | {"CI": "true"} | {name: str(value) for name, value in variables.items()},
        stdout=sys.stderr,
        check=False,
    )
    return sum(len(case) == 0 for case in ElementTree.parse(report).iter("testcase"))


def no_mail_missed(lab: Lab) -> Iterator[Row]:
    test = "tests/mail/test_random_histories.py"
    failed = HISTORIES - count_passed(lab, test, TEST_HISTORIES=HISTORIES, TEST_HISTORY_STEPS=100)
    yield Row(f"Of {HISTORIES} random histories, those that lose or close a request", failed, "", 0)


def kills(lab: Lab) -> Iterator[Row]:
    test = "tests/operations/test_faults.py::test_a_run_survives_its_worker_being_killed_at_any_point"
    failed = KILL_ROUNDS - count_passed(lab, test, TEST_KILL_ROUNDS=KILL_ROUNDS, TEST_KILLS=KILLS_A_ROUND)
    measure = f"Of {KILL_ROUNDS} rounds of {KILLS_A_ROUND} kills, those that lose work or judge it twice"
    yield Row(measure, failed, "", 0)
