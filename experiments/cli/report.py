"""`cpbench report`, which reads stored runs and solves nothing."""

from argparse import Namespace
from pathlib import Path

from experiments.analysis.summary import backends_of, rows_in, summarise
from experiments.cli.experiment import row_json, show_findings
from experiments.cli.terminal import Exit, note, say, show, show_json
from experiments.report import write_report
from experiments.report.sentences import agreement
from experiments.storage.store import read_results
from solvers.errors import unknown


def report(options: Namespace) -> Exit:
    folder = Path(options.folder)
    results = read_results(folder)
    if options.baseline is not None and options.baseline not in backends_of(results):
        raise unknown("baseline", options.baseline, backends_of(results))
    write_report(results, folder, options.baseline)
    every = summarise(results)
    if options.json:
        for row in rows_in(every):
            show_json(row_json(row, backends_of(results)))
    else:
        show(agreement(every))
    if results.manifest.get("finished") is False:
        note("this experiment has not finished; repeat its command to go on")
    say(f"report: {folder / 'report.html'} and {folder / 'report.md'}")
    return show_findings(every, options.json)
