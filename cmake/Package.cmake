# What `cmake --install` installs, and the .deb and tarball that `cpack` makes of it.

install(TARGETS walberg)
install(FILES LICENSE README.md ARCHITECTURE.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")
if(duckdb_LIBRARY)
    # Not in the system's folder, where it could displace another DuckDB.
    get_filename_component(folder "${duckdb_LIBRARY}" DIRECTORY)
    install(FILES "${duckdb_LIBRARY}" DESTINATION lib/walberg)
    install(FILES "${folder}/LICENSE" DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME LICENSE.duckdb)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_FILE_NAME "walberg-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The walberg developers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "walberg keeps Iceberg tables equal to Postgres, MySQL, MariaDB, or change streams in Kafka.")
include(CPack)
