"""The section `reading`: is a FlatZinc file read and flattened in less time than MiniZinc took to compile it?"""

import shlex
import shutil
from argparse import Namespace
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from experiments.benchmarks.side_by_side import program, race, report, timed
from solvers.backends.bitset import Bitset
from solvers.flat.flatten import flatten
from solvers.flat.overflow import MustFit, largest_reach
from solvers.formats.flatzinc.reader import read_model
from solvers.formats.minizinc.compiler import OUR_LIBRARY, PROGRAM

_OURS = "reading and flattening"
_THEIRS = "MiniZinc's compiling"

# Models and data in the MiniZinc Challenge's archive. The first seven have 10,000 to 130,000 small constraints. The
# others have few, but those are large tables, automata and lexicographic orders.
_INSTANCES = (
    ("2015/nmseq/nmseq.mzn", "176.dzn"),
    ("2014/jp-encoding/jp-encoding.mzn", "data800.dzn"),
    ("2014/road-cons/road_naive.mzn", "road_14.dzn"),
    ("2016/oocsp_racks/oocsp_racks.mzn", "oocsp_racks_030_ea4_cc.dzn"),
    ("2020/collaborative-construction/macc.mzn", "46.dzn"),
    ("2021/physician-scheduling/physician-scheduling.mzn", "instance18_real.dzn"),
    ("2020/skill-allocation/skill_allocation_only.mzn", "skill_allocation_mzn_2m_3.dzn"),
    ("2019/groupsplitter/group.mzn", "u9g1pref1.dzn"),
    ("2020/pentominoes/pentominoes-int.mzn", "02.dzn"),
    ("2019/zephyrus/zephyrus.mzn", "14__10__6__3.dzn"),
)


def reading(options: Namespace) -> None:
    if not options.archive or not Path(options.archive).is_dir():
        print("The MiniZinc Challenge's archive is missing: name a checkout of it with ARCHIVE=DIR.")
        return
    if not shutil.which(PROGRAM):
        print(f"The program {PROGRAM} is not on the PATH.")
        return
    ratios = []
    for name, data in _INSTANCES:
        model = Path(options.archive, name)
        files = model, model.with_name(data)
        if missing := [file for file in files if not file.is_file()]:
            print(f"{missing[0]} is missing")
            continue
        times = _side_by_side(files, options.rounds)
        report(f"{model.parent.name} {data}", times, {_THEIRS: 1})
        ratios.append(times[_THEIRS] / times[_OURS])
    if ratios:
        print(f"The geometric mean of the {len(ratios)} ratios is {geometric_mean(ratios):.2f}")


def _side_by_side(files: tuple[Path, Path], rounds: int) -> dict[str, float]:
    with TemporaryDirectory(prefix="cpbench-") as folder:
        flatzinc = Path(folder, "model.fzn")
        words = [PROGRAM, *OUR_LIBRARY, "--compile", "--no-output-ozn", "--fzn", flatzinc, *files]
        # MiniZinc goes first, since it writes the file.
        contenders = {_THEIRS: program(shlex.join(map(str, words))), _OURS: timed(partial(_prepare, flatzinc))}
        times = race(contenders, rounds, same_answer=False)
    return {name: times[name] for name in (_OURS, _THEIRS)}


def _prepare(flatzinc: Path) -> int:
    """Read, flatten as for `bitset`, and guard against overflow. Returns the number of flat constraints."""
    model = flatten(read_model(flatzinc), Bitset.takes, optimize=True)
    largest_reach(model, MustFit.PARTIAL_RESULTS)
    return len(model.constraints)
