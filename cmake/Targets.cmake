# Gives `target` the project's warnings and header folders. Headers under lib/
# are internal, so they never reach a user's include path.
function(tospirv_configure_target target)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR}/lib ${PROJECT_BINARY_DIR}/lib)
  if(MSVC)
    target_compile_options(${target} PRIVATE $<$<BOOL:${TOSPIRV_WARNINGS_AS_ERRORS}>:/WX>)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-unused-parameter
      $<$<BOOL:${TOSPIRV_WARNINGS_AS_ERRORS}>:-Werror>)
  endif()
endfunction()

# Makes the shared library `target` export only the functions of the C API.
function(tospirv_export_c_api target)
  if(APPLE)
    target_link_options(${target} PRIVATE LINKER:-exported_symbol,_tospirv_*)
  elseif(MSVC)
    # Its linker takes no pattern. This exports what the library's own sources define.
    set_target_properties(${target} PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)
  else()
    set(script ${PROJECT_SOURCE_DIR}/lib/Runtime/Exports.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  endif()
  # A DLL has the same name whichever compiler builds it.
  if(WIN32)
    set_target_properties(${target} PROPERTIES PREFIX "")
  endif()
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
