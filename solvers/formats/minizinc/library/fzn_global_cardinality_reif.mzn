% With no definition here, MiniZinc reifies the body of fzn_global_cardinality.
