#version 450
// Counts up to the next multiple of 7.

layout(binding = 0) buffer Counter { int counter; };

void main() {
  do {
    ++counter;
  } while (counter % 7 != 0);
}
