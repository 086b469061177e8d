set(QUAVER_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(QUAVER_SANITIZE)
  add_compile_options(-fsanitize=${QUAVER_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -gline-tables-only)
  add_link_options(-fsanitize=${QUAVER_SANITIZE})
endif()
if(QUAVER_SANITIZE MATCHES undefined)
  # An index past a view's or a vector's end often stays inside an allocation, where only these checks see it.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()
