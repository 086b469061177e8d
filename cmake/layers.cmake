# Compiles a target's sources as one unit for each folder, since most of the time of a build, and of clang-tidy, goes on
# headers. Kernels stay apart: each has its own instruction set or its own constants.
function(quaver_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${QUAVER_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "/kernels/[^/]*$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
endfunction()

# quaver_layer(FOLDER [USES folder...] [LINKS library...] [SOURCES file...])
#
# Makes one folder of src/ a static library. Its headers are reachable only through a link in an include directory of
# its own, so a layer can include nothing but the layers it names in USES, and theirs.
function(quaver_layer folder)
  cmake_parse_arguments(layer "" "" "USES;LINKS;SOURCES" ${ARGN})
  string(REPLACE "/" "_" target "quaver_${folder}")
  list(TRANSFORM layer_USES REPLACE "/" "_")
  list(TRANSFORM layer_USES PREPEND quaver_)

  set(include_root "${PROJECT_BINARY_DIR}/layers/${target}")
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY "${include_root}/${parent}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" "${include_root}/${folder}" SYMBOLIC)

  if(NOT layer_SOURCES)
    file(GLOB_RECURSE layer_SOURCES CONFIGURE_DEPENDS "${folder}/*.cpp")
  endif()
  add_library(${target} STATIC ${layer_SOURCES})
  quaver_unite(${target})
  target_include_directories(${target} PUBLIC "${include_root}" "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(${target} PUBLIC ${layer_USES} ${layer_LINKS})
endfunction()

# quaver_source_digest(VARIABLE pattern...): a digest of these files, kept up to date as they change.
function(quaver_source_digest variable)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(digest "")
  foreach(file IN LISTS files)
    file(SHA256 "${file}" part)
    string(SHA256 digest "${digest}${part}")
  endforeach()
  set(${variable} "${digest}" PARENT_SCOPE)
endfunction()
