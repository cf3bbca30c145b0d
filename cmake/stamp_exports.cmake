# Usage: cmake -DSOURCES=FILE -DOUTPUT=FILE -P stamp_exports.cmake
# Writes the core's version script, whose version is a hash of the files that SOURCES lists. What
# links to the core then asks for that version, so the loader refuses a library of another build,
# whose idea of the core's classes may differ, before any of its code runs.
file(READ ${SOURCES} sources)
string(STRIP "${sources}" sources)
set(hashes "")
foreach(source IN LISTS sources)
  file(SHA256 ${source} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
string(SUBSTRING ${hash} 0 16 hash)
file(WRITE ${OUTPUT} "REFLUID_BUILD_${hash} { global: *7refluid*; local: *; };\n")
