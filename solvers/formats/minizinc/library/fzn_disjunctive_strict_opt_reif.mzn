% With no definition here, MiniZinc reifies the body of fzn_disjunctive_strict_opt.
