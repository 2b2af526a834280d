"""How the results were measured, and what a reader should be careful of."""

from collections.abc import Iterator

from experiments.analysis.summary import Row
from experiments.records import Results
from experiments.report.document import Block, Bullets, Entry, Heading, Paragraph, Table, Verbatim
from experiments.units import format_bytes, in_words, plural


def cautions(results: Results, rows: list[Row]) -> Iterator[Block]:
    """Whatever makes the timings less than like for like."""
    runs, manifest = results.all_runs(), results.manifest
    texts = []
    if manifest.get("finished") is False:
        texts.append("This experiment has not finished. Repeat its command to go on.")
    if missing := sorted({run.backend for run in runs if run.lacks_library}):
        texts.append(f"Not installed, so not measured: {in_words(missing)}.")
    unlike = [row for row in rows if len({run.machine for cell in row.cells.values() for run in cell.runs} - {""}) > 1]
    if unlike:
        example = f"{unlike[0].case.problem} {unlike[0].case.instance}"
        texts.append(
            f"The timings of {plural(len(unlike), 'instance')}, such as {example}, "
            "come from unlike machines and may not be comparable."
        )
    if (jobs := max((run.jobs for run in runs), default=1)) > 1:
        texts.append(f"Up to {jobs} jobs ran side by side, so runs may have slowed each other.")
    if programs := [label for label, facts in manifest.get("backends", {}).items() if facts["program"]]:
        texts.append(f"The times of {in_words(programs)} include starting the program; the others' leave start-up out.")
    if changes := manifest.get("changes"):
        texts.append(f"These runs were measured under mixed conditions: {'; '.join(changes[:6])}.")
    return (Paragraph(text, "caution") for text in texts)


def conditions(results: Results) -> Iterator[Block]:
    manifest, runs = results.manifest, results.all_runs()
    yield Heading(2, "How this was measured")
    if history := manifest.get("conditions"):
        latest = history[-1]
        memory = f" and {format_bytes(latest['memory'])}" if latest["memory"] else ""
        yield Paragraph(
            f"{plural(len(runs), 'run')}, each in a process of its own, limited to {latest['timeout']:g} s{memory}, "
            f"on {plural(latest['threads'], 'thread')}. Each cell has up to {plural(latest['repeats'], 'repetition')}, "
            f"interleaved in a shuffle with seed {latest['seed']}. Imports and compilation are not timed."
        )
        if any(run.status == "skipped" for run in runs):
            yield Paragraph("A skipped cell was not tried: its backend had hit a limit on the two sizes before.")
        facts = [key for key in latest if key not in ("repeats", "timeout", "memory", "seed", "threads", "jobs")]
        body = [[Entry(key), *(Entry(str(past.get(key) or "none")) for past in history)] for key in facts]
        header = ["Item", *(["Value"] if len(history) == 1 else (f"Part {n + 1}" for n in range(len(history))))]
        for label, backend in manifest["backends"].items():
            for package, version in backend["versions"].items() if not backend["built_in"] else ():
                body.append([Entry(f"{package} ({label})"), *[Entry("")] * (len(history) - 1), Entry(str(version))])
        yield Table("environment", "The machine and the versions.", header, body, range(len(header)))
    if hosts := sorted({(run.host, run.machine) for run in runs if run.host}):
        yield Bullets([f"Host {host}: {machine}" for host, machine in hosts])
    if manifest.get("command"):
        yield Paragraph("To repeat the experiment:")
        yield Verbatim(manifest["command"])
    if manifest.get("suite"):
        yield Paragraph("The suite:")
        yield Verbatim(manifest["suite"].strip())
