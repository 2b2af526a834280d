predicate cpbench_table_int(array[int] of var int: terms, array[int] of int: entries);

predicate fzn_table_int(array[int] of var int: terms, array[int, int] of int: rows) =
  cpbench_table_int(terms, array1d(rows));
