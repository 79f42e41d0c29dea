# Reports each #include that runs against the order of the folders. Run it on the sources.
BEGIN {
    count = split("include lib/base layouts lib/layout lib/source lib/codegen lib/device " \
                  "lib/schedule lib/program lib/pool lib/array lib/move lib/spread lib/launch " \
                  "lib/io,lib/query,lib/share,lib/sparse,lib/validate lib/team " \
                  "lib/tune,lib/mpi,lib/formats,lib/gl tools python doc tests", levels)
    for (level = 1; level <= count; level++)
        for (i = split(levels[level], folders, ","); i > 0; i--)
            rank[folders[i]] = level
    public_only["layouts"] = public_only["tools"] = public_only["doc"] = 1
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
    from = folder_of(FILENAME)
    to = folder_of(quoted[2])
    if (to == from || FILENAME ~ /^lib\/device\/(context|open)\.c$/)
        next
    if (from in public_only)
        complain(from " may use only the public headers, not " quoted[2])
    else if (!(to in rank) || rank[to] >= rank[from])
        complain(from " may not use " quoted[2])
}

END { exit failed }
