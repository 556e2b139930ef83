# Profile-guided optimization with clang, in one build: instrument, train, merge, and build again.
cmake_minimum_required(VERSION 3.18)
project(calc C)

find_program(PROFTOOL proftool REQUIRED)
get_filename_component(calc ../calc ABSOLUTE)
set(profile "${PROJECT_BINARY_DIR}/calc.profdata")

add_executable(calc-instrumented "${calc}/calc.c")
target_compile_options(calc-instrumented PRIVATE -fprofile-generate)
target_link_options(calc-instrumented PRIVATE -fprofile-generate)

file(GLOB cases CONFIGURE_DEPENDS "${calc}/cases/*.txt")
foreach(case IN LISTS cases)
  get_filename_component(name "${case}" NAME_WE)
  add_custom_command(OUTPUT ${name}.profraw
    COMMAND ${CMAKE_COMMAND} -E env LLVM_PROFILE_FILE=${name}.profraw
            $<TARGET_FILE:calc-instrumented> < "${case}" > ${name}.out
    DEPENDS calc-instrumented "${case}"
    VERBATIM)
  list(APPEND runs ${name}.profraw)
endforeach()

add_custom_command(OUTPUT "${profile}"
  COMMAND ${PROFTOOL} merge ${runs} -o "${profile}"
  DEPENDS ${runs}
  VERBATIM)

add_custom_target(profile DEPENDS "${profile}")

# A folder of its own, so that only its objects depend on the profile.
add_subdirectory(optimized)
