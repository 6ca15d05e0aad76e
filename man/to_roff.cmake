# Turns the Markdown file SOURCE into the manual page PAGE.
string(REGEX MATCH "^(.*)\\.([1-8])$" name_and_section ${PAGE})
string(TOUPPER ${CMAKE_MATCH_1} title)
set(section ${CMAKE_MATCH_2})
file(TIMESTAMP ${SOURCE} date "%Y-%m-%d" UTC)

file(READ ${SOURCE} text)
string(REGEX MATCH "^# [^\n]*\n" web_title "${text}")
string(LENGTH "${web_title}" length)
string(SUBSTRING "${text}" ${length} -1 text)
# A link to another page or section is of use only on the web.
string(REGEX REPLACE "\\[([^][]+)\\]\\(([^():]+\\.md)?(#[^()]*)?\\)" "\\1" text "${text}")
file(WRITE ${PAGE}.md "${text}")

execute_process(
  COMMAND ${LOWDOWN} -s -Tman --out-no-smarty --parse-no-super --parse-no-intraemph
    -M title=${title} -M section=${section} -M date=${date}
    -M "source=spank-site-policy ${VERSION}" -M shiftheadinglevelby=-1 ${PAGE}.md
  COMMAND awk -f ${CMAKE_CURRENT_LIST_DIR}/polish.awk
  OUTPUT_VARIABLE roff COMMAND_ERROR_IS_FATAL ANY)
file(WRITE ${PAGE} "${roff}")
