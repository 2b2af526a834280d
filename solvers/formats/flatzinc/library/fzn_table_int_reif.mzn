predicate fzn_table_int_reif(array[int] of var int: terms, array[int, int] of int: rows, var bool: holds);
