# The tools for the package that benchmarks/pack makes, in portable/. They are not built by default.
# Each is the ordinary tool's objects linked again, so that no file is compiled twice.

function(tospirv_add_portable_tool name objects)
  add_executable(${name}-portable EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${objects}>)
  set_target_properties(${name}-portable PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/portable)
  target_link_options(${name}-portable PRIVATE LINKER:--gc-sections,--as-needed,--strip-all)
endfunction()

# A driver is loaded into this process, and may need a newer C++ library than ours. So ours is
# linked statically and hidden, and the driver gets that of its machine.
tospirv_add_portable_tool(tospirv-run tospirv-run)
find_package(Threads REQUIRED)
target_link_libraries(tospirv-run-portable PRIVATE tospirv-run-arrays Threads::Threads)
target_link_options(tospirv-run-portable PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)

# libMLIR, libLLVM and their dependencies have over 300 MB. From their archives the linker takes
# only what the compiler uses. Archives are named by their files, since their targets, and ours,
# would bring the shared libraries with them.
tospirv_add_portable_tool(tospirv-compile tospirv-compile-objects)
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
get_property(ours GLOBAL PROPERTY TOSPIRV_LIBRARIES)
list(TRANSFORM ours REPLACE ".+" "$<TARGET_FILE:\\0>")
target_link_libraries(tospirv-compile-portable PRIVATE
  -Wl,--start-group ${ours} ${archives} -Wl,--end-group
  SPIRV-Tools-opt spirv-cross-hlsl spirv-cross-msl
  $<$<BOOL:${LLVM_ENABLE_ZLIB}>:z> $<$<BOOL:${LLVM_ENABLE_ZSTD}>:-l:libzstd.so.1>)
add_dependencies(tospirv-compile-portable ConvertToSPIRVDriver)
