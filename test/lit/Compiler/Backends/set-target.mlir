// The attribute has the description, and the ABI policy of its back end.
// RUN: tospirv-opt %s --tospirv-set-target | FileCheck %s --check-prefix=VULKAN
// VULKAN: #tospirv.target<{backend = "vulkan", {{.*}}name = "vulkan-minimal"{{.*}}}, index_bitwidth = 32, fallbacks, clamps>

// A file takes what it leaves out from the preset of its back end.
// RUN: echo '{"backend": "metal", "name": "mine"}' > %t.json
// RUN: tospirv-opt %s --tospirv-set-target=target=%t.json | FileCheck %s --check-prefix=METAL
// METAL: #tospirv.target<{backend = "metal", {{.*}}storage_buffers = 30{{.*}}name = "mine"{{.*}}}, index_bitwidth = 32>

// RUN: echo '{"backend": "other"}' > %t.json
// RUN: not tospirv-opt %s --tospirv-set-target=target=%t.json 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: there is no back end 'other'; there are: vulkan, metal, glsl, hlsl

// Every field survives a round trip through the IR.
// RUN: echo '{"subgroup_size_range": [8, 32], "compute_units": 20, "limits": {"workgroup_subgroups": 56}}' > %t.json
// RUN: tospirv-opt %s --tospirv-set-target=target=%t.json | tospirv-opt | FileCheck %s --check-prefix=RANGE
// RANGE: compute_units = 20, {{.*}}workgroup_subgroups = 56}, {{.*}}subgroup_size_range = [8, 32]}

// RUN: tospirv-opt %s --tospirv-set-target=target=vulkan-portable-16 | FileCheck %s --check-prefix=ONE
// ONE: costs = {line_bytes = 64, registers = 80}, {{.*}}name = "vulkan-portable-16"
// RUN: not tospirv-opt %s --tospirv-set-target=target=vulkan-portable 2>&1 | FileCheck %s --check-prefix=SEVERAL
// SEVERAL: error: 'vulkan-portable' stands for several targets, and a module has one

module {}
