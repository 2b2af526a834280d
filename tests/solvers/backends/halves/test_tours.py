import gc
import json
import subprocess
import sys
import weakref
from itertools import product

import pytest

from experiments.analysis.published import published_count
from experiments.isolation.backend import Backend
from experiments.isolation.worker import Limits
from experiments.running.long_count import LongCount
from experiments.storage import saved_tables
from solvers import InputError, KnightsTour, Unsupported, get_solver
from solvers.backends.auto import candidates
from solvers.backends.halves.tours import search as tours_search
from solvers.backends.halves.tours.sizes import bytes_needed, frontiers
from solvers.backends.halves.tours.steps import Board

HALVES = get_solver("halves:threads=2")


def closed(rows, columns):
    return KnightsTour(rows, columns, closed=True)


def boards(most_squares):
    return [(rows, columns) for rows, columns in product(range(1, 13), repeat=2) if rows * columns <= most_squares]


def test_every_small_board_against_a_search():
    compiled = get_solver("compiled")
    for problem in [*(closed(*board) for board in boards(36)), *(KnightsTour(*board) for board in boards(30))]:
        assert HALVES.count(problem) == compiled.count(problem), problem.label


@pytest.mark.parametrize("board", [(1, 1), (2, 3), (3, 3), (3, 4), (4, 3), (3, 7), (8, 3), (4, 5), (6, 4), (5, 5)])
def test_every_start_against_a_search(board):
    for start in product(*map(range, board)):
        problem = KnightsTour(*board, start)
        assert HALVES.count(problem) == get_solver("compiled").count(problem), problem.label


@pytest.mark.slow
@pytest.mark.parametrize("board", [(5, 6), (7, 5), (6, 6)])
def test_the_starts_add_up(board):
    total = sum(HALVES.count(KnightsTour(*board, start)) for start in product(*map(range, board)))
    assert total == published_count(KnightsTour(*board))[0]


@pytest.mark.parametrize("problem", [closed(3, 10), closed(6, 5), KnightsTour(4, 5), KnightsTour(3, 8, "b1")], ids=str)
def test_against_the_model(problem):
    assert HALVES.count(problem) == get_solver("backtracking").count(problem) > 0


@pytest.mark.parametrize(
    "problem",
    [
        *(closed(*board) for board in [(3, 40), (30, 5), (6, 7), (8, 6), (6, 9), (6, 16), (7, 8)]),
        *(KnightsTour(*board) for board in [(3, 29), (24, 4), (5, 17), (6, 6)]),
        *(pytest.param(problem, marks=pytest.mark.slow) for problem in (closed(6, 30), KnightsTour(6, 8))),
    ],
    ids=lambda problem: problem.label,
)
def test_published_counts(problem):
    assert HALVES.count(problem) == published_count(problem)[0]


@pytest.mark.parametrize("problem", [closed(5, 8), closed(6, 8), KnightsTour(4, 7), KnightsTour(5, 7)], ids=str)
def test_the_widest_frontiers_on_boards_that_are_not_turned(problem, monkeypatch):
    monkeypatch.setattr(tours_search, "board_of", lambda _: Board(problem.rows, problem.columns, problem.closed, None))
    assert HALVES.count(problem) == published_count(problem)[0]


def test_a_count_of_many_digits_follows_the_published_recurrence():
    """The denominator of Knuth's generating function for A169764, in every second term."""
    coefficients = [-1, 6, 64, -200, -1000, 3016, 3488, -24256, 23776, 104168, -203408, -184704, 443392, 14336]
    coefficients += [-151296, 145920, -263424, 317440, 36864, -966656, 573440, 131072]
    counts = [HALVES.count(closed(3, 200 - 2 * back)) for back in range(len(coefficients))]
    assert counts[0] > 10**90
    assert sum(coefficient * count for coefficient, count in zip(coefficients, counts, strict=True)) == 0


def test_a_start_changes_no_closed_count_and_a_limit_caps_it():
    assert HALVES.count(KnightsTour(6, start="c4", closed=True)) == 9862
    assert [HALVES.count(closed(6, 6), limit) for limit in (1, 9861, 9863)] == [1, 9861, 9862]


def test_what_it_cannot_do_is_refused():
    for problem in (closed(9, 10), KnightsTour(8)):
        with pytest.raises(Unsupported, match="shorter side"):
            HALVES.count(problem)
    with pytest.raises(Unsupported, match=r"needs [\d,]+ MB for 8x100000 closed"):
        HALVES.prepare(closed(8, 100_000))


def test_the_memory_limit_refuses_a_board_before_it_starts(cpbench):
    record = cpbench("count", "knights-tour", "8x9", "--closed", "--memory", "1GB", "--json").record
    assert record["status"] == "unsupported"
    assert "MB for 8x9 closed" in record["message"]


@pytest.mark.parametrize("problem", [closed(6, 12), closed(5, 30), closed(4, 20), KnightsTour(5, 16)], ids=str)
def test_the_tables_are_as_large_as_foreseen_and_progress_rises(problem, monkeypatch):
    search = HALVES.prepare(problem)
    take_step = tours_search.take_step
    sizes = []
    shares = []

    def watched(*arguments):
        table = take_step(*arguments)
        sizes.append(len(table.keys))
        shares.append(search.progress())
        return table

    monkeypatch.setattr(tours_search, "take_step", watched)
    search.count()
    board = tours_search.board_of(problem)
    assert 0.8 < max(sizes) / frontiers(board, board.swept_rows[0]) <= 1
    assert shares == sorted(set(shares))
    assert 0.5 < shares[-1] < search.progress() == pytest.approx(1)


@pytest.mark.slow
def test_a_long_board_takes_no_more_memory_than_foreseen():
    HALVES.count(closed(5, 6))  # so that the probe has nothing to compile
    probe = """
from solvers import KnightsTour, get_solver
from solvers.search.usage import own_peak_memory
for rows in (5, 30):
    get_solver("halves:threads=2").count(KnightsTour(rows, 6, closed=True))
    print(own_peak_memory())
"""
    before, after = map(int, subprocess.check_output([sys.executable, "-c", probe]).split())
    assert 0 < after - before < bytes_needed(Board(30, 6, True, None), 2)


def test_old_tables_are_freed_at_once_even_when_the_ways_grow_by_a_digit(monkeypatch):
    take_step = tours_search.take_step
    made = []

    def watched(*arguments):
        assert sum(keys() is not None for keys in made) <= 1
        table = take_step(*arguments)
        made.append(weakref.ref(table.keys))
        return table

    monkeypatch.setattr(tours_search, "take_step", watched)
    gc.disable()
    try:
        assert HALVES.count(closed(5, 24)) == published_count(closed(5, 24))[0]
    finally:
        gc.enable()


@pytest.fixture
def count_with_checkpoint(tmp_path, monkeypatch):
    """It saves after every row, and is interrupted after so many steps."""
    monkeypatch.setattr(saved_tables, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(saved_tables, "_WORK_FOR_EACH_SAVE", 0)
    take_step = tours_search.take_step

    def count(problem, steps=10**6):
        taken = []

        def counted(*arguments):
            if len(taken) == steps:
                raise KeyboardInterrupt
            taken.append(1)
            return take_step(*arguments)

        monkeypatch.setattr(tours_search, "take_step", counted)
        how = LongCount(tmp_path / "t.ckpt", None)
        search = how.wrap(HALVES.prepare(problem), Backend.of("halves"), problem, Limits())
        return search.count(), len(taken), search.statistics.get("resumed_rows"), search.progress()

    return count


@pytest.mark.parametrize("problem", [closed(5, 16), KnightsTour(4, 11), KnightsTour(9, 4, "a2")], ids=str)
def test_an_interrupted_sweep_goes_on_from_its_last_row(problem, count_with_checkpoint, tmp_path):
    width = min(problem.rows, problem.columns)
    expected, steps, _, _ = count_with_checkpoint(problem)
    assert expected == HALVES.count(problem) > 0
    for rows in range(1, steps // width):
        (tmp_path / "t.ckpt").unlink()
        with pytest.raises(KeyboardInterrupt):
            count_with_checkpoint(problem, rows * width + 1)
        assert count_with_checkpoint(problem) == (expected, steps - rows * width, rows, pytest.approx(1))
        assert not list(tmp_path.glob("*.npz*"))


def test_a_saved_table_that_is_damaged_or_of_another_board_is_refused(count_with_checkpoint, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        count_with_checkpoint(closed(5, 16), 21)
    path = tmp_path / "t.ckpt.bottom.npz"
    whole = path.read_bytes()
    half = len(whole) // 2
    for damaged in (b"", b"notes", whole[:half], whole[:half] + bytes([whole[half] ^ 1]) + whole[half + 1 :]):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=r"bottom\.npz is damaged"):
            count_with_checkpoint(closed(5, 16))
    path.write_bytes(whole)
    (tmp_path / "t.ckpt").unlink()
    with pytest.raises(InputError, match="belongs to another count"):
        count_with_checkpoint(closed(5, 18))
    assert path.read_bytes() == whole


def test_the_shards_of_the_plan_stay_as_checkpoints_have_them():
    search = HALVES.prepare(closed(6, 7))
    assert (search.plan, search.shard_count) == ("halves-knights-tour-1", 27)
    assert dict(search.count_shards([4, 13])) == {4: 31309, 13: 216288}


@pytest.mark.slow
def test_a_checkpoint_resumes(cpbench, tmp_path):
    command = "count", "knights-tour", "6x8", "--closed", "--checkpoint", "tours.ckpt", "--json"
    assert cpbench(*command).record["backend"] == "halves"
    path = tmp_path / "tours.ckpt"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:11]))
    record = cpbench(*command).record
    assert (record["count"], record["statistics"]["resumed_shards"]) == (55488142, 10)


@pytest.mark.slow
def test_a_checkpoint_holds_a_count_of_any_size(cpbench):
    command = "count", "knights-tour", "3x9000", "--closed", "--checkpoint", "tours.ckpt"
    counted, resumed = (cpbench(*command).out.split()[3] for _ in range(2))
    assert counted == resumed
    assert len(counted.replace(",", "")) > 4300


@pytest.mark.slow
def test_auto_goes_on_with_a_checkpoint_that_compiled_began(cpbench, tmp_path):
    command = "count", "knights-tour", 6, "--closed", "--checkpoint", "tours.ckpt", "--json"
    cpbench(*command, "-b", "compiled")
    path = tmp_path / "tours.ckpt"
    header, first, *_ = path.read_text().splitlines(keepends=True)
    assert json.loads(header)["checkpoint"]["plan"].startswith("compiled")
    path.write_text(header + first)
    record = cpbench(*command).record
    assert (record["count"], record["backend"], record["statistics"]["resumed_shards"]) == (9862, "compiled", 1)


@pytest.mark.parametrize(
    ("problem", "task", "limit", "backend"),
    [
        (closed(8, 8), "count", None, "halves"),
        (closed(3, 200), "count", 1000, "halves"),
        (closed(8, 8), "count", 10**9, "halves"),
        (KnightsTour(6, start="a1"), "count", None, "halves"),
        (closed(8, 8), "count", 100, "compiled"),
        (closed(8, 8), "enumerate", None, "compiled"),
        (KnightsTour(5), "count", None, "compiled"),
        (KnightsTour(8), "count", None, "compiled"),
    ],
)
def test_auto_picks_it_where_it_wins(problem, task, limit, backend):
    assert candidates(problem, task, limit) == (backend,)
