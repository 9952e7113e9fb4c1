function(boldloop_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Wno-missing-field-initializers
    -Wno-restrict # GCC 12 raises it falsely inside std::string (GCC bug 105329).
    $<$<BOOL:${BOLDLOOP_WERROR}>:-Werror>)
endfunction()

# One static library for each folder. PUBLIC names what its headers need, PRIVATE what only its
# sources need; scripts/check-layers holds the includes to the same order.
function(boldloop_layer name folder)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(boldloop_${name} STATIC ${sources})
  target_link_libraries(boldloop_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  boldloop_warnings(boldloop_${name})
endfunction()
