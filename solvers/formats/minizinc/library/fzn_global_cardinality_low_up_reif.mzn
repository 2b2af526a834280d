predicate fzn_global_cardinality_low_up_reif(array[int] of var int: terms, array[int] of int: cover, array[int] of int: least, array[int] of int: most, var bool: holds);
