predicate fzn_table_bool(array[int] of var bool: terms, array[int, int] of bool: rows);
