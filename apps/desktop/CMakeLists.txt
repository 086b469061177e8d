pkg_check_modules(WEBKIT QUIET IMPORTED_TARGET webkit2gtk-4.1>=2.40 gio-unix-2.0)
include(CMakeDependentOption)
cmake_dependent_option(QUAVER_WINDOW "Build the window of `quaver app`" ON WEBKIT_FOUND OFF)

if(QUAVER_WINDOW)
  add_executable(quaver-window window.cpp)
  set_target_properties(quaver-window PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  target_link_libraries(quaver-window PRIVATE quaver_web PkgConfig::WEBKIT)
  target_compile_options(quaver-window PRIVATE -O1)
  add_dependencies(quaver quaver-window)
  # quaver looks for it beside itself.
  install(TARGETS quaver-window COMPONENT desktop)
  install(FILES quaver.desktop DESTINATION "${CMAKE_INSTALL_DATADIR}/applications" COMPONENT desktop)
  install(FILES ../../web/icon.svg RENAME quaver.svg DESTINATION "${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps"
          COMPONENT desktop)
endif()
