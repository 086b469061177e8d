# cmake -DFOLDER=... -DOUTPUT=... -P embed.cmake: writes the definition of web/files.h for a folder's files.
file(GLOB names RELATIVE "${FOLDER}" "${FOLDER}/*")
set(type_css "text/css; charset=utf-8")
set(type_html "text/html; charset=utf-8")
set(type_js "text/javascript; charset=utf-8")
set(type_svg "image/svg+xml")

set(cases "")
foreach(name IN LISTS names)
  if(name MATCHES "^[a-z_]+\\.(css|html|js|svg)$")
    set(type "${type_${CMAKE_MATCH_1}}")
    file(SIZE "${FOLDER}/${name}" size)
    file(READ "${FOLDER}/${name}" bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND cases "  if (name == \"${name}\") return {\"${type}\", {\"${bytes}\", ${size}}};\n")
  endif()
endforeach()
file(WRITE "${OUTPUT}" "#include \"web/files.h\"\n\n"
           "quaver::WebFile quaver::web_file(std::string_view name) {\n${cases}  return {};\n}\n")
