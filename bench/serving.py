"""Measures `serve`: its page times during a run, and its CPU and memory at rest.

It reads /proc, so it needs Linux.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from bench.lab import Lab, Row
from bench.mailbox import RARE
from bench.model_usage import ReadingModel, use
from tests.support.installation import Installation
from tests.support.waiting import wait_for

REQUESTS = 100
IDLE_SECONDS = 30
SEARCHES = ("invoice", "please+review", RARE[5], f"{RARE[900]}+payment&bucket=fyi", "cafe", "nothinglikeit")


@contextmanager
def served(installation: Installation) -> Iterator[tuple[int, Callable[[str], float]]]:
    """Runs `serve`, and yields its process id and a function that times a page request in milliseconds."""
    process, link = installation.serve()
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    browser.open(link).read()

    def get(path: str) -> float:
        started = time.perf_counter()
        browser.open(urljoin(link, path)).read()
        return 1000 * (time.perf_counter() - started)

    try:
        yield process.pid, get
    finally:
        process.terminate()
        process.wait()


def pages(lab: Lab) -> Iterator[Row]:
    account, stored, _ = lab.fifty_thousand
    installation = lab.installation(like=stored)
    lab.deliver(account, lab.mail(20, timedelta(hours=1)))
    with ReadingModel(latency=1) as model:
        use(model, installation)
        with served(installation) as (_, get):
            installation.python("from apps.pipeline.starting import *; start_in_background('button')")
            wait_for(lambda: model.requests, 120)
            briefing, search = [], []
            for _, query in zip(range(REQUESTS), cycle(SEARCHES)):
                briefing.append(get("/"))
                search.append(get(f"/search/?q={query}"))
            if installation.json("runs")[0]["status"] != "running":
                raise RuntimeError("The run ended before the pages were measured.")
    for name, times, target in (("Briefing", briefing, 150), ("Search", search, 200)):
        measure = f"{name}, 95th percentile, 50,000 stored, in a run"
        yield Row(measure, quantiles(times, n=20)[-1], "ms", target)


def page_at_rest(lab: Lab) -> Iterator[Row]:
    _, stored, _ = lab.fifty_thousand
    small, large = lab.installation(lab.account(lab.recent_mail)), lab.installation(like=stored)
    for installation in (small, large):
        lab.triage(installation, expecting=1000)
    # They take turns, so that a slow spell of the machine hits both.
    with served(small) as (_, get_small), served(large) as (_, get_large):
        times = [(get_large("/"), get_small("/")) for _ in range(REQUESTS)]
    on_large, on_small = map(median, zip(*times, strict=True))
    yield Row("Briefing at rest, 50,000 stored, against 1,000", on_large, "ms", 1.3, on_small)


def idle(lab: Lab) -> Iterator[Row]:
    installation = lab.installation(lab.account(lab.recent_mail))
    lab.triage(installation, expecting=1000)
    with served(installation) as (pid, _):
        time.sleep(10)
        pids = [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]
        before = sum(map(cpu_seconds, pids))
        time.sleep(IDLE_SECONDS)
        yield Row(
            "serve at rest: share of a core",
            100 * (sum(map(cpu_seconds, pids)) - before) / IDLE_SECONDS,
            "%",
            2,
        )
        yield Row("serve at rest: all processes", sum(map(resident_megabytes, pids)), "MB", 300)


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
