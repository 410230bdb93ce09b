"""Prints a host loop whose kernel takes the given number of i64 from the host."""

import sys

terms = range(1, int(sys.argv[1]) + 1)
print("""func.func @main(%n: i64, %x: tensor<1xi64>) -> tensor<1xi64> {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %result = scf.for %i = %zero to %n step %one iter_args(%in = %x) -> tensor<1xi64> : i64 {""")
for k in terms:
    print(f"%c{k} = arith.constant {k * 2**32 + k} : i64\n%v{k} = arith.muli %i, %c{k} : i64")
print("%out = linalg.map ins(%in : tensor<1xi64>) outs(%in : tensor<1xi64>) (%s0: i64, %o: i64) {")
for k in terms:
    print(f"%s{k} = arith.addi %s{k - 1}, %v{k} : i64")
print(f"linalg.yield %s{terms[-1]} : i64\n}}\nscf.yield %out : tensor<1xi64>\n}}")
print("return %result : tensor<1xi64>\n}")
