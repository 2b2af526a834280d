predicate cpbench_table_int_reif(array[int] of var int: terms, array[int] of int: entries, var bool: holds);

predicate fzn_table_int_reif(array[int] of var int: terms, array[int, int] of int: rows, var bool: holds) =
  cpbench_table_int_reif(terms, array1d(rows), holds);
