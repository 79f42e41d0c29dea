# Takes a release's pin and today's, and reports each difference that is no addition. Only a struct
# that begins with its size may grow, and only at or past its former end.

function complain(why) {
    print why
    failed = 1
}

function struct_of(word) {
    sub(/:$/, "", word)
    return word
}

{ released = FILENAME == ARGV[1] }

# The soname is libtool's current minus its age.
/^libtool version / {
    split($3, version, ":")
    soname[released] = version[1] - version[3]
    next
}
/^struct .* has size / { size[released, $2] = $NF; next }
released && /^struct [a-z_0-9]*: size_t struct_size at 0$/ { may_grow[struct_of($2)] = 1 }
released { missing[$0] = 1; next }
$0 in missing { delete missing[$0]; next }

$1 == "struct" && (1, struct_of($2)) in size {
    if (!(struct_of($2) in may_grow))
        complain("added to a struct that cannot grow: " $0)
    else if ($NF < size[1, struct_of($2)])
        complain("added before the former end, at " size[1, struct_of($2)] ": " $0)
}

END {
    for (line in missing)
        complain("removed or changed: " line)
    for (key in size) {
        split(key, parts, SUBSEP)
        name = parts[2]
        now = (0, name) in size ? size[0, name] : 0
        if (parts[1] && (now < size[key] || (now > size[key] && !(name in may_grow))))
            complain("struct " name " had size " size[key] ", and has " now)
    }
    if (!(1 in soname) || soname[0] != soname[1])
        complain("the soname changed")
    exit failed
}
