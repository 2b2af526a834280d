"""Model files that release 1.1 exported import these two classes from here."""

from solvers.modelling.expression import Quotient, Remainder

__all__ = ["Quotient", "Remainder"]
