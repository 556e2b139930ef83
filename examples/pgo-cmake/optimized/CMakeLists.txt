add_executable(calc "${calc}/calc.c")
add_dependencies(calc profile)
set_source_files_properties("${calc}/calc.c" PROPERTIES OBJECT_DEPENDS "${profile}")
# The warning tells of a profile that no longer fits the code.
target_compile_options(calc PRIVATE "-fprofile-use=${profile}" -Werror=backend-plugin)
