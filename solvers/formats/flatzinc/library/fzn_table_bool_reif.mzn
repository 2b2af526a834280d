predicate fzn_table_bool_reif(array[int] of var bool: terms, array[int, int] of bool: rows, var bool: holds);
