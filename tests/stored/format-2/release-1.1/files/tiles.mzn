include "diffn.mzn";
include "global_cardinality.mzn";
array[1..3] of var 0..3: x;
array[1..3] of var 0..2: y;
constraint diffn(x, y, [2, 1, 1], [1, 2, 1]);
constraint global_cardinality(y, [0], [1]);
solve satisfy;
