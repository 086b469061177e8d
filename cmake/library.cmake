# libquaver, which is the layers behind include/quaver, and what other projects find it by.

# The layers that define public functions go in whole. The rest come as those need them.
add_library(libquaver SHARED $<TARGET_OBJECTS:quaver_c_api> $<TARGET_OBJECTS:quaver_speech> $<TARGET_OBJECTS:quaver_text>)
add_library(quaver::quaver ALIAS libquaver)
target_link_libraries(libquaver PRIVATE quaver_speech)
target_include_directories(libquaver INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                               "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
# A project in C alone has no C++ compiler to ask this of.
target_compile_features(libquaver INTERFACE "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>")
# The C++ structures may grow in any minor version.
set_target_properties(libquaver PROPERTIES OUTPUT_NAME quaver EXPORT_NAME quaver VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(NOT APPLE)
  set(exports "${CMAKE_CURRENT_LIST_DIR}/exports.map")
  target_link_options(libquaver PRIVATE "LINKER:--version-script=${exports}" LINKER:--as-needed)
  set_target_properties(libquaver PROPERTIES LINK_DEPENDS "${exports}")
endif()

install(TARGETS libquaver EXPORT quaver LIBRARY COMPONENT library NAMELINK_COMPONENT development)
install(DIRECTORY include/quaver TYPE INCLUDE COMPONENT development)

include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/quaver")
install(EXPORT quaver NAMESPACE quaver:: FILE quaver-config.cmake DESTINATION "${package_folder}" COMPONENT development)
write_basic_package_version_file(package/quaver-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/quaver-config-version.cmake" DESTINATION "${package_folder}"
        COMPONENT development)

# Relative, so that it holds under `cmake --install --prefix` and after a move.
file(RELATIVE_PATH headers_from_libraries "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/quaver.pc.in package/quaver.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/quaver.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig"
        COMPONENT development)
