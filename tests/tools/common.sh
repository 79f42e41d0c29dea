# shellcheck shell=sh
# What the shell tests share. They start in the build folder and go on in a scratch one.
set -eu
build=$PWD
top=$(cd "${srcdir:?run this through make check}" && pwd)
examples=$top/doc/examples
scratch=$(mktemp -d)
cd "$scratch"

finish() {
    ending=$?
    [ "$ending" -ne 0 ] || [ ! -e "$scratch.skipped" ] || ending=77
    rm -rf "$scratch" "$scratch.skipped"
    exit "$ending"
}
trap finish EXIT

ashlar() { "$build/ashlar" "$@"; }

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "Skipped: $*"
    exit 77
}

# skip_part REASON: the rest goes on, but the script can no longer count as passed.
skip_part() {
    echo "Skipped: $*"
    : >"$scratch.skipped"
}

# Slow drivers and sanitizers leave out what Check's suites tag as large.
skip_if_quick() { [ "${CK_EXCLUDE_TAGS:-}" != large ] || skip 'large tests are excluded'; }

# behaviours FUNCTION...: runs each, after naming it in the log.
behaviours() {
    for behaviour; do
        echo "- $behaviour"
        "$behaviour"
    done
}

equal() { [ "$1" = "$2" ] || fail "got '$1', expected '$2'"; }

# mentions FILE TEXT
mentions() { grep -qF -- "$2" "$1" || fail "no '$2' in: $(cat "$1")"; }

# exits STATUS WORDS COMMAND...: it ends with that status, and says those words on standard error.
exits() {
    wanted_status=$1 wanted_words=$2 status=0
    shift 2
    "$@" >stdout 2>stderr || status=$?
    [ "$status" -eq "$wanted_status" ] || fail "status $status from '$*': $(cat stderr)"
    mentions stderr "$wanted_words"
}

# bytes NUMBER... writes them, and `numbers FILE` reads them back.
bytes() { for byte; do printf '%b' "\\0$(printf %o "$byte")"; done; }
numbers() { od -An -v -tu1 "$1" | xargs; }

# phantom FILE [SHAPE]: a made-up scan.
phantom() {
    ashlar run "$examples/phantom.cl" --out "dst=$1" --shape "${2:-37x21x30}" --type i16
}

# smooth FROM TO [OPTION...]: the main job.
smooth() {
    from=$1 to=$2
    shift 2
    ashlar run "$examples/smooth.cl" --in "src=$from" --out "dst=$to" --arg k=f32:0.1 --reach 1 "$@"
}
