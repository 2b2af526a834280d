predicate cpbench_inverse_reif(array[int] of var int: forward, int: forward_least,
                               array[int] of var int: backward, int: backward_least, var bool: holds);

predicate fzn_inverse_reif(array[int] of var int: forward, array[int] of var int: backward, var bool: holds) =
  cpbench_inverse_reif(forward, cpbench_first_index(backward), backward, cpbench_first_index(forward), holds);
