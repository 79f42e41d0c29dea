# Takes the code out of a page of the manual, and prints "KIND FILE" for each block, in order.
#
#   program    a c block that opens with "/* NAME.c"
#   kernel     one that opens with "/* NAME.cl"
#   excerpt    any other c or opencl block
#   commands   an sh block or an indented one, less what builds, tests or measures Ashlar
#
# A text block right after a program or commands is what they print, and becomes FILE.expected.
# Python is left to python/tests/test_manual.py.

function start(kind, name) {
    file = name != "" ? name : NR "." kind
    printf "" >file
    print kind, file
    printer = kind == "program" || kind == "commands" ? file : ""
}

function start_fenced() {
    if (language == "c" && $1 == "/*" && match($2, /^[a-z_0-9]+\.cl?/))
        start($2 ~ /\.cl/ ? "kernel" : "program", substr($2, 1, RLENGTH))
    else if (language == "c" || language == "opencl")
        start("excerpt")
    else if (language == "sh")
        start("commands")
    else if (language == "text" || language == "python") {
        file = language == "text" && printer != "" ? printer ".expected" : ""
        printer = ""
    } else
        start("unknown")
}

function keep() {
    if (!continued)
        left_out = file ~ /commands$/ &&
            /ashlar bench|tools\/bench|bootstrap|\.ci\/run|pytest|fuzz|^ *(make|pip) /
    continued = /\\$/
    if (file != "" && !left_out)
        print >file
}

/^```/ {
    fenced = first = !fenced
    language = substr($0, 4)
    indented = blank = 0
    next
}

fenced {
    if (first)
        start_fenced()
    first = 0
    keep()
    next
}

/^    / && (blank || indented) {
    if (!indented)
        start("commands")
    indented = 1
    keep()
    next
}

NF { printer = ""; indented = 0 }
{ blank = !NF }
