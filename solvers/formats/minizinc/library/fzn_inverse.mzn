predicate cpbench_inverse(array[int] of var int: forward, int: forward_least,
                          array[int] of var int: backward, int: backward_least);

predicate fzn_inverse(array[int] of var int: forward, array[int] of var int: backward) =
  cpbench_inverse(forward, cpbench_first_index(backward), backward, cpbench_first_index(forward));
