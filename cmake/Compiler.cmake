# Flags that every file of the project is compiled with, tests included.

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
# For the one file that calls simdjson.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
# No NDEBUG: invariants are checked in release builds too. The packages strip the debug info.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g -fstack-protector-strong")
set(CMAKE_CXX_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")

include_directories("${PROJECT_SOURCE_DIR}/src")
add_compile_definitions(_GNU_SOURCE WALBERG_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wvla -Wformat=2
    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")

# A compiler newer than ours may find new things to warn of; that must not stop a user's build.
option(WALBERG_WERROR "Treat warnings as errors" ON)
if(WALBERG_WERROR)
    add_compile_options(-Werror)
endif()

if(WALBERG_SANITIZE)
    # Reports need only the line tables, which are much quicker to build.
    add_compile_options(-O${WALBERG_SANITIZE_LEVEL} -g1 -fno-omit-frame-pointer
        -fsanitize=${WALBERG_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${WALBERG_SANITIZE})
    # gcc's shared UBSan ignores log_path beside ASan, and ./dev finds reports by their files.
    add_link_options("$<$<C_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
    # These builds link hundreds of programs with a sanitizer's runtime, and gold halves that time.
    include(CheckLinkerFlag)
    check_linker_flag(C -fuse-ld=gold HAS_GOLD)
    if(HAS_GOLD)
        # Unasked, it hides the runtime's hooks for C++ from the libraries that need them.
        add_link_options(-fuse-ld=gold
            LINKER:--dynamic-list-cpp-new,--export-dynamic-symbol=__cxa_throw)
    endif()
endif()
if(WALBERG_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()
