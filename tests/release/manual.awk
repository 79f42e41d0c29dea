# Takes the fenced code out of a page of the manual.
#  - A c block that opens with "/* NAME.c" or "/* NAME.cl" becomes that file, and a text block
#    right after a program becomes NAME.c.expected.
#  - Any other c block is an excerpt, and its lines go to "excerpts".
#  - In sh blocks, the calls of ashlar go to "commands".

/^```/ {
    fenced = !fenced
    language = fenced ? substr($0, 4) : ""
    if (fenced) {
        file = language == "text" && program != "" ? program ".expected" : ""
        program = ""
    }
    first = 1
    next
}

language == "c" && first && $1 == "/*" && match($2, /^[a-z_0-9]+\.cl?/) {
    file = substr($2, 1, RLENGTH)
    program = file ~ /\.c$/ ? file : ""
}

fenced && file != "" { print >file }
language == "c" && file == "" && NF { sub(/^ +/, ""); print >>"excerpts" }
language == "sh" && (continued || /^(build\/)?ashlar / && $2 != "bench") {
    continued = /\\$/
    sub(/^build\//, "")
    print >>"commands"
}
{ first = 0 }
