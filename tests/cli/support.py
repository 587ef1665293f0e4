"""Runs the real `rapport` command."""

import json
import subprocess

from tests.support.servers import RAPPORT, clean_environment


class Command:
    """`rapport("people", "list")` runs that with these variables, and checks its exit status."""

    def __init__(self, **variables):
        self.environment = clean_environment(**variables)

    def __call__(self, *words, stdin="", status=0, **variables):
        done = subprocess.run(
            [RAPPORT, *map(str, words)],
            input=stdin,
            env=self.environment | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)


def errors_by_row(report):
    return {error["row"]: error["message"] for error in report["errors"]}
