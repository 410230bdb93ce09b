# What `cmake --install` and CPack deliver, in three components:
#   runtime   tospirv-run, the runtime's C API and the CMake package; needs no LLVM
#   compiler  tospirv-compile, tospirv-opt, tospirv-serialize, the plugin for mlir-opt and the
#             compiler's C API
#   dev       the compiler's headers and static libraries

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ConvertToSPIRV)

# scripts/build puts a recent SPIRV-Tools in the build folder, on which nothing that is installed
# may depend. So its libraries are installed too, in a folder of ours.
if(TOSPIRV_BUILD_COMPILER)
  cmake_path(IS_PREFIX PROJECT_BINARY_DIR "${SPIRV-Tools_DIR}" NORMALIZE ships_spirv_tools)
endif()
set(private_dir ${CMAKE_INSTALL_LIBDIR}/convert-to-spirv)

configure_package_config_file(cmake/ConvertToSPIRVConfig.cmake.in ConvertToSPIRVConfig.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(ConvertToSPIRVConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/ConvertToSPIRVConfig.cmake
  ${PROJECT_BINARY_DIR}/ConvertToSPIRVConfigVersion.cmake
  DESTINATION ${package_dir} COMPONENT runtime)

# tospirv_install_libraries(<component> <export name> <target>...)
function(tospirv_install_libraries component name)
  install(TARGETS ${ARGN} EXPORT ${name} COMPONENT ${component}
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${name} NAMESPACE ConvertToSPIRV:: FILE ConvertToSPIRV${name}Targets.cmake
    DESTINATION ${package_dir} COMPONENT ${component})
endfunction()

if(TOSPIRV_BUILD_RUNTIME)
  install(TARGETS tospirv-run COMPONENT runtime)
  tospirv_install_libraries(runtime Runtime ConvertToSPIRVRuntime)
  install(FILES include/ConvertToSPIRV/Runtime.h include/ConvertToSPIRV/RuntimeVulkan.h
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ConvertToSPIRV COMPONENT runtime)
endif()

if(TOSPIRV_BUILD_COMPILER)
  set(tools tospirv-compile tospirv-opt tospirv-serialize ConvertToSPIRVPlugin)
  # libMLIR is outside the loader's search path.
  set_target_properties(${tools} ConvertToSPIRVCompilerC PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(ships_spirv_tools)
    get_target_property(kind SPIRV-Tools-opt TYPE)
    if(kind STREQUAL SHARED_LIBRARY)
      set(component compiler)
      set(shipped SPIRV-Tools-opt SPIRV-Tools)
      cmake_path(RELATIVE_PATH private_dir BASE_DIRECTORY ${CMAKE_INSTALL_BINDIR}
        OUTPUT_VARIABLE from_tools)
      set_target_properties(${tools} PROPERTIES INSTALL_RPATH $ORIGIN/${from_tools})
      set_target_properties(ConvertToSPIRVPlugin ConvertToSPIRVCompilerC PROPERTIES
        INSTALL_RPATH $ORIGIN/convert-to-spirv)
    else()
      set(component dev)
      set(shipped SPIRV-Tools-opt SPIRV-Tools-static)
    endif()
    foreach(library IN LISTS shipped)
      get_target_property(file ${library} LOCATION)
      install(FILES ${file} DESTINATION ${private_dir} COMPONENT ${component})
      cmake_path(GET file FILENAME name)
      target_link_libraries(ConvertToSPIRVFinish INTERFACE
        $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${private_dir}/${name}>)
    endforeach()
  else()
    target_link_libraries(ConvertToSPIRVFinish INTERFACE
      $<INSTALL_INTERFACE:$<LINK_ONLY:SPIRV-Tools-opt>>)
  endif()
  install(TARGETS ${tools} RUNTIME COMPONENT compiler
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT compiler)
  tospirv_install_libraries(compiler CompilerC ConvertToSPIRVCompilerC)
  install(FILES include/ConvertToSPIRV/CompilerC.h
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ConvertToSPIRV COMPONENT compiler)

  get_property(libraries GLOBAL PROPERTY TOSPIRV_LIBRARIES)
  tospirv_install_libraries(dev Compiler ${libraries})
  install(DIRECTORY include/ConvertToSPIRV ${PROJECT_BINARY_DIR}/include/ConvertToSPIRV
    TYPE INCLUDE COMPONENT dev
    FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td
    PATTERN Runtime*.h EXCLUDE PATTERN CompilerC.h EXCLUDE PATTERN CMakeFiles EXCLUDE)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME convert-to-spirv)
  set(CPACK_PACKAGE_CONTACT "ConvertToSPIRV")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(same_version "(= ${PROJECT_VERSION})")

  set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "Runs compiled bundles on Vulkan: tospirv-run and a C API.")
  # The loader is opened at run time, where dpkg-shlibdeps does not see it.
  set(CPACK_DEBIAN_RUNTIME_PACKAGE_DEPENDS libvulkan1)
  set(CPACK_DEBIAN_RUNTIME_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd")

  set(CPACK_DEBIAN_COMPILER_DESCRIPTION
    "tospirv-compile, tospirv-opt, tospirv-serialize, a plugin for mlir-opt and a C API.")
  set(CPACK_DEBIAN_COMPILER_PACKAGE_RECOMMENDS "convert-to-spirv-runtime ${same_version}")

  set(CPACK_DEBIAN_DEV_DESCRIPTION "Headers and static libraries of the conversion and compiler.")
  set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "convert-to-spirv-runtime ${same_version}, \
convert-to-spirv-compiler ${same_version}, \
libmlir-22-dev, llvm-22-dev, mlir-22-tools, spirv-tools, libspirv-cross-c-shared-dev")
  include(CPack)
endif()
