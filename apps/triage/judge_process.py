"""The program that `second_core` starts. It gives first verdicts to the message ids on its input."""

import json
import sys
from zoneinfo import ZoneInfo

import django

if __name__ == "__main__":
    django.setup()
    from apps.triage.sorting import judge

    judge(json.load(sys.stdin), ZoneInfo(sys.argv[1]))
