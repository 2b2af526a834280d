include "alldifferent.mzn";
int: n;
array[1..n] of var 1..n: x;
constraint alldifferent(x);
constraint x[1] < x[n];
solve satisfy;
