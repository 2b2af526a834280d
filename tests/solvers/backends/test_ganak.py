"""The model counter Ganak."""

from solvers import Model, Queens


def test_ganak_counts_past_64_bits_and_projects(solver_for):
    model = Model()
    chain = model.int_vars("x", 70, range(3))
    model.add(chain[i] != chain[i + 1] for i in range(69))
    model.int_var("unused", range(5))
    assert solver_for("ganak").count(model) == 3 * 2**69 * 5
    model.output(chain[::2])
    assert solver_for("ganak").count(model) == 3**35


def test_ganak_prints_nothing(solver_for, capfd):
    assert solver_for("ganak").count(Queens(3)) == 0
    assert capfd.readouterr().out == ""


def test_the_report_says_that_ganak_is_probabilistic(solver_for, cpbench, tmp_path):
    solver_for("ganak")
    assert cpbench("compare", "queens", 5, "-b", "ganak", "-b", "sets", "--repeats", 1, "--out", "out").code == 0
    assert "ganak has a probabilistic cache" in (tmp_path / "out/report.md").read_text()
