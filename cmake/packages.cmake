# What is installed with the program, and the Debian packages that `cpack` makes of the components.

install(TARGETS quaver COMPONENT program)

set(manual_page "${PROJECT_BINARY_DIR}/package/quaver.1.gz")
install(CODE "execute_process(COMMAND [[$<TARGET_FILE:quaver>]] --man COMMAND gzip -9n OUTPUT_FILE [[${manual_page}]]
                              COMMAND_ERROR_IS_FATAL ANY)" COMPONENT program)
install(FILES "${manual_page}" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program)
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC COMPONENT program)

# The notices of what is compiled in, where the system keeps them as Debian does.
foreach(package libabsl-dev libc-ares-dev libcli11-dev libgrpc-dev libhwy-dev libprotobuf-dev libre2-dev libxxhash-dev
                nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION "${CMAKE_INSTALL_DOCDIR}/licenses" RENAME ${package}
          COMPONENT program OPTIONAL)
endforeach()

set(share "${CMAKE_INSTALL_DATADIR}")
install(FILES deploy/completion/quaver.bash DESTINATION "${share}/bash-completion/completions" RENAME quaver
        COMPONENT program)
install(FILES deploy/completion/_quaver DESTINATION "${share}/zsh/vendor-completions" COMPONENT program)
install(FILES deploy/completion/quaver.fish DESTINATION "${share}/fish/vendor_completions.d" COMPONENT program)
install(FILES deploy/systemd/quaver.service DESTINATION lib/systemd/system COMPONENT program)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The Quaver maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION sound)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_ENABLE_COMPONENT_DEPENDS ON)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME quaver)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The command line and the server.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "ffmpeg, quaver-desktop")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_CONTROL_EXTRA "${PROJECT_SOURCE_DIR}/deploy/debian/postinst"
                                               "${PROJECT_SOURCE_DIR}/deploy/debian/prerm")

set(CPACK_DEBIAN_DESKTOP_PACKAGE_NAME quaver-desktop)
set(CPACK_DEBIAN_DESKTOP_DESCRIPTION "The window of `quaver app`.")
set(CPACK_DEBIAN_DESKTOP_PACKAGE_DEPENDS gstreamer1.0-plugins-good) # it plays and records the sound
set(CPACK_COMPONENT_DESKTOP_DEPENDS program)

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libquaver${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The shared library.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS ca-certificates)
install(FILES LICENSE DESTINATION "${share}/doc/${CPACK_DEBIAN_LIBRARY_PACKAGE_NAME}" COMPONENT library)

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libquaver-dev)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The C and C++ headers, and the CMake package.")
set(CPACK_COMPONENT_DEVELOPMENT_DEPENDS library)

set(CPACK_COMPONENTS_ALL program library development)
if(TARGET quaver-window)
  list(APPEND CPACK_COMPONENTS_ALL desktop)
endif()
include(CPack)
