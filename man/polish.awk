# Turns lowdown's roff into what mandoc -Tlint passes and a terminal shows well.

NR == 1 { print "'\\\" t" }  # Has man run tbl.

# Names are neither hyphenated nor stretched to the margin.
/^\.TH / { print; print ".nr HY 0\n.ds AD l\n.nh\n.ad l"; next }

# lowdown 1.0 puts a heading's text on the next line.
/^\.S[HS]$/ { macro = $0; getline; $0 = macro " " $0 }
/^\.([LP]P|sp.*|if [nt] \\)$/ && after_heading { next }
{ after_heading = /^\.S[HS] / }

# A table's last column takes the rest of the line.
/^\.TS$/ {
  print; getline; sub(/ expand allbox/, " allbox"); print
  do { getline; last = sub(/\.$/, ""); print $0 "x" (last ? "." : "") } while (!last)
  next
}

# groff draws a table's last line where the blank line after it should be.
/^\.TE$/ { print; print ".if n .if \\n(.g \\&"; next }

/^\.EX$/ { example = 1; print ".RS 4" }
/^\.EE$/ { example = 0; print; print ".RE"; next }

# A terminal has no font for code, so it is bold, as options are in other pages.
{ gsub(/\\f(\(C[RBI]|C)/, "\\fB") }
/^\./ { print; next }

{
  gsub(/-/, "\\-")
  while (!example && length($0) > 78 && (match(substr($0, 1, 78), /^.*[^ \\] /) || match($0, /^[^ ]+ /))) {
    print substr($0, 1, RLENGTH - 1)
    $0 = substr($0, RLENGTH + 1)
    sub(/^ +/, "")
    if (/^[.']/) $0 = "\\&" $0
  }
  print
}
