func.func @blend(%x: vector<2x4xf32>, %y: vector<2x4xf32>, %t: vector<2x4xf32>) -> vector<2x4xf32> {
  %blend = color.mix %x, %y, %t : vector<2x4xf32>
  return %blend : vector<2x4xf32>
}
