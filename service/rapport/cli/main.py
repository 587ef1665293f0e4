"""The root of the `rapport` command."""

import click

from rapport.cli import keys, serve, upkeep


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="rapport-service")
def main() -> None:
    """Rapport remembers the people whom AI agents work for."""


main.add_command(serve.serve)
main.add_command(upkeep.migrate)
main.add_command(upkeep.backup)
main.add_command(upkeep.restore)
main.add_command(keys.keys)
main.add_command(keys.secret)
