"""The formats of `cpbench export`."""

from experiments.cli.export import WRITERS


def test_the_help_names_every_format(cpbench):
    """The help spells them out, so that starting the command imports no writer."""
    assert ", ".join(WRITERS) + " (default" in " ".join(cpbench("export", "--help").out.split())
