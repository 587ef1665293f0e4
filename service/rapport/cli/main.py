"""The root of the `rapport` command."""

import io
import sys

import click

from rapport.cli import audit, block, dream, facts, keys, people, serve, upkeep


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="rapport-service")
def main() -> None:
    """Rapport remembers the people whom AI agents work for."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks must not end the output.
        sys.stdout.reconfigure(errors="backslashreplace")


main.add_command(serve.serve)
main.add_command(dream.dream)
main.add_command(upkeep.migrate)
main.add_command(upkeep.backup)
main.add_command(upkeep.restore)
main.add_command(keys.keys)
main.add_command(keys.secret)
main.add_command(people.people)
main.add_command(facts.facts)
main.add_command(block.block)
main.add_command(audit.audit)
