// The comparisons that SPIRV-Cross gets wrong for NaN, and their opposites.
//
// INPUT: 200xf32 choice nan 1 2 inf
// INPUT: 200xf32 choice nan 1 2 inf
func.func @main(%a: tensor<200xf32>, %b: tensor<200xf32>)
    -> (tensor<200xi1>, tensor<200xi1>, tensor<200xi1>, tensor<200xi1>) {
  %one = arith.cmpf one, %a, %b : tensor<200xf32>
  %ueq = arith.cmpf ueq, %a, %b : tensor<200xf32>
  %oeq = arith.cmpf oeq, %a, %b : tensor<200xf32>
  %une = arith.cmpf une, %a, %b : tensor<200xf32>
  return %one, %ueq, %oeq, %une : tensor<200xi1>, tensor<200xi1>, tensor<200xi1>, tensor<200xi1>
}
