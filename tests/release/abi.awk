# Reads the public headers, and writes a C program that prints what they promise: each function's
# prototype, each struct's size and members, and each constant's value.

function print_number(label, expression) {
    printf "    printf(\"%s %%lld\\n\", (long long)(%s));\n", label, expression
}

# The last identifier, or the one after "(*" in a pointer to a function.
function member_name(text) {
    if (match(text, /\(\*[a-z_0-9]+\)/))
        return substr(text, RSTART + 2, RLENGTH - 3)
    sub(/\[.*/, "", text)
    sub(/.*[ *]/, "", text)
    return text
}

function declaration(text) {
    gsub(/ +/, " ", text)
    gsub(/^ | ?;.*/, "", text)
    gsub(/\( /, "(", text)
    if (struct != "")
        print_number(struct ": " text " at", "offsetof(" struct ", " member_name(text) ")")
    else if (sub(/^ASHLAR_API /, "", text))
        printf "    puts(\"function %s\");\n", text
}

BEGIN {
    for (i = 1; i < ARGC; i++)
        printf "#include \"%s\"\n", ARGV[i]
    print "#include <stdio.h>\nint main(void)\n{"
}

{
    $0 = (in_comment ? "/*" : "") $0
    gsub(/\/\*([^*]|\*+[^*\/])*\*+\//, "")
    in_comment = sub(/\/\*.*/, "")
}

/^#define ASHLAR_[A-Z_0-9]+ +(\(?-?[0-9]|[A-Z0-9]+_M(AX|IN))/ { print_number("constant " $2, $2) }
/^#/ || continued { continued = /\\$/; next }
/^(typedef )?enum .*\{/ { in_enum = 1; next }
/^(typedef )?struct .*\{/ {
    struct = "struct " $(NF - 1)
    print_number(struct " has size", "sizeof(" struct ")")
    next
}
/^\}/ { in_enum = 0; struct = pending = ""; next }
in_enum {
    if (match($0, /ASHLAR_[A-Z_0-9]+/))
        print_number("constant " substr($0, RSTART, RLENGTH), substr($0, RSTART, RLENGTH))
    next
}
{ pending = pending " " $0 }
/;/ { declaration(pending); pending = "" }

END { print "    return 0;\n}" }
