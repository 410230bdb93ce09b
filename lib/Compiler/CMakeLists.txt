# The compiler is made of layers, a folder and a library each. A layer may include the headers of
# those that it USES, directly or not, and of no other: CheckIncludes.cmake fails the build.
#
# tospirv_add_compiler_layer(<name> <source>... USES <folder>...)
# A folder is named as in an #include. If the layer has a Passes.td, this generates its passes.
function(tospirv_add_compiler_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "USES")
  set(target ConvertToSPIRVCompiler${name})
  tospirv_add_mlir_library(Compiler${name} ${ARG_UNPARSED_ARGUMENTS})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/Passes.td)
    tospirv_tablegen(Compiler${name} Passes.td "Passes.h.inc=-gen-pass-decls -name ${name}")
  endif()

  set(allowed Compiler/${name})
  foreach(folder IN LISTS ARG_USES)
    string(REPLACE "/" "" library ${folder})
    string(REPLACE "Common" "ExtensionSupport" library ${library})
    target_link_libraries(${target} PUBLIC ConvertToSPIRV::${library})
    get_property(indirect GLOBAL PROPERTY TOSPIRV_ALLOWED_IN_${folder})
    list(APPEND allowed ${folder} ${indirect})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_property(GLOBAL PROPERTY TOSPIRV_ALLOWED_IN_Compiler/${name} ${allowed})

  set(script ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.h)
  add_custom_command(OUTPUT includes.stamp
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} "-DALLOWED=${allowed}"
            -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch includes.stamp
    DEPENDS ${script} ${files}
    COMMENT "Checking what Compiler/${name} includes" VERBATIM)
  add_custom_target(${target}Includes DEPENDS includes.stamp)
  add_dependencies(${target} ${target}Includes)
endfunction()

# What every stage may use, lowest first.
foreach(layer IN ITEMS IR Analysis Rewrites Quirks)
  add_subdirectory(${layer})
endforeach()

# The stages, in the order in which they run.
set(stages Input Placement Kernels Strategy Emit ABI Backends Export)
foreach(stage IN LISTS stages)
  add_subdirectory(${stage})
endforeach()

# No stage depends on the models, since each reaches ops through their interfaces.
add_subdirectory(Models)

list(TRANSFORM stages PREPEND ConvertToSPIRV::Compiler)
tospirv_add_mlir_library(Compiler
  Compile.cpp
  Pipeline.cpp
  PortableVariants.cpp
  LINK ${stages} ConvertToSPIRV::CompilerModels ConvertToSPIRV::AllExtensions)
# The headers in ConvertToSPIRV/Compiler need it, unlike MLIR's and the other public ones.
target_compile_features(ConvertToSPIRVCompiler INTERFACE cxx_std_20)
