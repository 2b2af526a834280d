"""What to tell a user who gives a file that is no kind of model file."""

from collections.abc import Iterable
from pathlib import Path

from solvers.formats.packed import plain_suffix

_AS_DATA = "give it after its model, as --data FILE"
_ADVICE = {
    ".col": "this is a graph; to colour it, give `colouring --data FILE`",
    ".jsp": "this is a job shop; to schedule it, give `job-shop --data FILE`",
    ".jss": "this is a job shop; to schedule it, give `job-shop --data FILE`",
    ".dzn": f"this is data for a MiniZinc model; {_AS_DATA}",
    ".json": f"if this is data, {_AS_DATA}; if it is FlatZinc, end its name with .fzn.json",
    ".ozn": "this is how MiniZinc prints a solution; give the .mzn or the .fzn file",
    ".ipynb": "this is a Jupyter notebook; save its model as a .py file",
}
_UNSUPPORTED = {
    ".opb": "OPB (pseudo-Boolean constraints)",
    ".pb": "OPB (pseudo-Boolean constraints)",
    ".wbo": "WBO (weighted Boolean optimisation)",
    ".wcnf": "WCNF (weighted MaxSAT)",
    ".gcnf": "GCNF (grouped clauses)",
    ".icnf": "iCNF (incremental CNF)",
    ".knf": "KNF (cardinality constraints)",
    ".xcnf": "XCNF (XOR clauses)",
    ".qdimacs": "QDIMACS (quantified formulas)",
    ".qcir": "QCIR (quantified circuits)",
    ".aag": "AIGER (circuits)",
    ".aig": "AIGER (circuits)",
    ".smt": "SMT-LIB",
    ".smt2": "SMT-LIB",
    ".lp": "LP (a linear or an answer set program)",
    ".asp": "ASP (an answer set program)",
    ".mps": "MPS (a linear program)",
    ".nl": "AMPL's NL",
    ".mod": "AMPL or OPL",
    ".essence": "Essence",
    ".eprime": "Essence Prime",
    ".param": "a parameter file of Essence",
    ".minion": "Minion's format",
    ".wcsp": "WCSP (weighted constraints)",
    ".uai": "UAI (graphical models)",
    ".tsp": "TSPLIB",
    ".pddl": "PDDL (planning)",
}


def why_refused(text: str, readable: Iterable[str]) -> str:
    """The message for the file that was typed as `text`. `readable` are the suffixes of model files."""
    suffix = plain_suffix(Path(text))
    if suffix in _ADVICE:
        return f"{text}: {_ADVICE[suffix]}"
    endings = f"a model file ends in {', '.join(readable)}"
    if suffix in _UNSUPPORTED:
        return f"{text}: {_UNSUPPORTED[suffix]} is not supported; {endings}"
    return f"{text}: {endings}; if this is data, {_AS_DATA}"
