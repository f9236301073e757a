include(GNUInstallDirs)
set(share ${CMAKE_INSTALL_DATADIR})

install(TARGETS wring)
foreach(section 1 7)
  install(DIRECTORY man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section} FILES_MATCHING PATTERN "*.${section}" PATTERN templates EXCLUDE)
endforeach()
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# Not with the docs, which slim systems leave out.
install(DIRECTORY samples DESTINATION ${share}/wring USE_SOURCE_PERMISSIONS)
install(FILES completions/wring.bash DESTINATION ${share}/bash-completion/completions RENAME wring)
install(FILES completions/wring.fish DESTINATION ${share}/fish/vendor_completions.d)
# Debian's zsh looks in the first under /usr, and in the second under /usr/local.
foreach(folder vendor-completions site-functions)
  install(FILES completions/_wring DESTINATION ${share}/zsh/${folder})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wring developers")
set(CPACK_PACKAGE_DESCRIPTION "wring filters, joins, sorts and summarises CSV, JSON lines and fixed-width files,
compressed or not, reading each input once and keeping within a memory budget.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Loaded on first use, so dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13, libcurl4, libreadstat1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS slurm-client)
include(CPack)
