# Gives `target` the project's warnings and header folders. Headers under lib/
# are internal, so they never reach a user's include path.
function(tospirv_configure_target target)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR}/lib ${PROJECT_BINARY_DIR}/lib)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-unused-parameter
    $<$<BOOL:${TOSPIRV_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# tospirv_add_library(<name> <source>... [LINK <target>...])
# Adds the static library ConvertToSPIRV<name>, alias ConvertToSPIRV::<name>.
function(tospirv_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "LINK")
  set(target ConvertToSPIRV${name})
  add_library(${target} STATIC ${ARG_UNPARSED_ARGUMENTS})
  add_library(ConvertToSPIRV::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY TOSPIRV_LIBRARIES ${target})
  tospirv_configure_target(${target})
  target_link_libraries(${target} PUBLIC ${ARG_LINK})
endfunction()
