# Everything here is found by its place and name; adding a test needs no change to this file.
#
#   programs/<layer>/NAME.c      a program that the Python tests run
#   unit/<layer>/test_NAME.c     a cmocka test; other .c files beside it are its support code
#                                the Python tests run a test_NAME_contract.c on servers too
#   fuzz/<layer>/fuzz_NAME.c     a libFuzzer target
#   fuzz/<layer>/seeds_NAME.c    writes that target's seed files into the folder argv[1]
#
# Each becomes build/<preset>/tests/<file name>, linked with its layer and those below.

include_directories("${CMAKE_CURRENT_SOURCE_DIR}")
set(UNIT_TEST_TIMEOUT_SECONDS 300)

# Adds an executable for each file that matches `pattern`, and lists their names in `names`.
function(walberg_executables names pattern)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${pattern}")
    set(added "")
    foreach(source IN LISTS sources)
        get_filename_component(name "${source}" NAME_WE)
        add_executable(${name} "${source}")
        target_link_libraries(${name} PRIVATE ${ARGN})
        list(APPEND added ${name})
    endforeach()
    set(${names} ${added} PARENT_SCOPE)
endfunction()

# Makes `<kind>_support_<layer>` of the files in that folder that are not programs themselves.
function(walberg_support kind layer)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${kind}/${layer}/*.c")
    list(FILTER sources EXCLUDE REGEX "/(test|fuzz|seeds)_[^/]*\\.c$")
    if(sources)
        add_library(${kind}_support_${layer} STATIC EXCLUDE_FROM_ALL ${sources})
        target_link_libraries(${kind}_support_${layer} PUBLIC walberg_${layer} ${ARGN})
    else()
        add_library(${kind}_support_${layer} INTERFACE)
        target_link_libraries(${kind}_support_${layer} INTERFACE walberg_${layer} ${ARGN})
    endif()
endfunction()

if(WALBERG_TESTS)
    walberg_library(cmocka cmocka cmocka.h libcmocka-dev)
endif()

add_library(c11_threads OBJECT EXCLUDE_FROM_ALL support/c11_threads.c)
if(WALBERG_SANITIZE STREQUAL "thread")
    target_sources(walberg_source INTERFACE $<TARGET_OBJECTS:c11_threads>)
endif()

add_custom_target(test_programs)
add_custom_target(unit_tests)
add_custom_target(fuzzers)

# Tests load these into walberg, some ahead of any sanitizer's runtime.
foreach(module old_duckdb sync_spy two_addresses)
    add_library(${module} MODULE EXCLUDE_FROM_ALL testbed/${module}.c)
    target_compile_options(${module} PRIVATE -fno-sanitize=all)
    target_link_options(${module} PRIVATE -fno-sanitize=all)
    add_dependencies(test_programs ${module})
endforeach()

foreach(layer base row net codec store lake source pipeline verify query cmd)
    walberg_executables(programs "programs/${layer}/*.c" walberg_${layer})
    foreach(name IN LISTS programs)
        set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
        add_dependencies(test_programs ${name})
    endforeach()

    if(WALBERG_TESTS)
        walberg_support(unit ${layer} lib::cmocka)
        walberg_executables(tests "unit/${layer}/test_*.c" unit_support_${layer})
        foreach(name IN LISTS tests)
            add_test(NAME ${name} COMMAND ${name})
            set_tests_properties(${name} PROPERTIES
                LABELS ${layer} TIMEOUT ${UNIT_TEST_TIMEOUT_SECONDS})
            add_dependencies(unit_tests ${name})
            if(name MATCHES "_contract$")
                add_dependencies(test_programs ${name})
            endif()
        endforeach()
    endif()

    if(WALBERG_FUZZ)
        walberg_support(fuzz ${layer})
        walberg_executables(targets "fuzz/${layer}/fuzz_*.c" fuzz_support_${layer} -fsanitize=fuzzer)
        walberg_executables(seeders "fuzz/${layer}/seeds_*.c" fuzz_support_${layer})
        foreach(name IN LISTS targets seeders)
            add_dependencies(fuzzers ${name})
        endforeach()
    endif()
endforeach()
