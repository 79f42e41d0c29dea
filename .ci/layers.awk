# Reports each #include that runs against the order of the folders, and each ring of modules that
# include one another. A module is x.c with x.h. Run it on the sources.
BEGIN {
    count = split("include lib/base layouts lib/layout lib/source lib/codegen lib/device " \
                  "lib/schedule lib/program lib/pool lib/array lib/move lib/spread lib/launch " \
                  "lib/io,lib/query,lib/share,lib/sparse,lib/validate lib/team " \
                  "lib/tune,lib/mpi,lib/formats,lib/gl tools python doc tests", levels)
    for (level = 1; level <= count; level++)
        for (i = split(levels[level], folders, ","); i > 0; i--)
            rank[folders[i]] = level
    public_only["layouts"] = public_only["tools"] = public_only["doc"] = 1
    find_rings = "tsort >/dev/null"
}

function module_of(path) {
    sub(/\.[ch]$/, "", path)
    return path
}

function folder_of(path, parts) {
    split(path, parts, "/")
    return parts[1] == "lib" ? "lib/" parts[2] : parts[1]
}

function complain(why) {
    print FILENAME ":" FNR ": " why
    failed = 1
}

FNR == 1 && !(folder_of(FILENAME) in rank) { complain("its folder has no place in the order") }

/^# *include *".*\// {
    split($0, quoted, "\"")
    print module_of(FILENAME), module_of(quoted[2]) | find_rings
    from = folder_of(FILENAME)
    to = folder_of(quoted[2])
    if (to == from)
        next
    if (from in public_only)
        complain(from " may use only the public headers, not " quoted[2])
    else if (!(to in rank) || rank[to] >= rank[from])
        complain(from " may not use " quoted[2])
}

END {
    printf "" | find_rings
    if (close(find_rings) != 0) {
        print "the modules above include one another in a ring"
        failed = 1
    }
    exit failed
}
