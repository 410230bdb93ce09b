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

module {}
