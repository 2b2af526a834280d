predicate fzn_table_int(array[int] of var int: terms, array[int, int] of int: rows);
