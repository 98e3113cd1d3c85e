# Writes the man page OUTPUT from PROGRAM's --help, so that the two cannot disagree.
execute_process(COMMAND "${PROGRAM}" --help OUTPUT_VARIABLE page COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\\" "\\e" page "${page}")
string(REGEX REPLACE "\n        +" "  " page "${page}")
string(REPLACE "\nUsage:\n" "\n.SH COMMANDS\n" page "${page}")
string(REPLACE "\nExamples:\n" "\n.SH EXAMPLES\n" page "${page}")
string(REGEX REPLACE "\nExit status: *" "\n.SH EXIT STATUS\n" page "${page}")
string(REGEX REPLACE "\n([A-Z][^\n]*):\n" "\n.SS \\1\n" page "${page}")
string(FIND "${page}" "\n.SS" options)
string(SUBSTRING "${page}" 0 ${options} start)
string(SUBSTRING "${page}" ${options} -1 rest)
set(page "${start}\n.SH OPTIONS${rest}")
string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)  +" "\n.TP\n\\\\fB\\1\\\\fR\n\\\\&" page "${page}")
string(REPLACE "\n  " "\n.PP\n" page "${page}")
string(REGEX REPLACE "\n\n+\\." "\n." page "${page}")
string(REPLACE "\n\n" "\n.PP\n" page "${page}")
string(REPLACE "-" "\\-" page "${page}")
file(WRITE "${OUTPUT}" ".TH TWINGRID 1 \"\" \"twingrid ${VERSION}\"
.SH NAME
twingrid \\- run a grid rule on the GPU, and check it against the CPU
.SH SYNOPSIS
.B twingrid
[\\fICOMMAND\\fR] [\\fIMODEL\\fR] [\\fIOPTIONS\\fR]
.SH DESCRIPTION
${page}.SH SEE ALSO
The manual is installed in share/doc/twingrid, and the shipped models in share/twingrid.
")
