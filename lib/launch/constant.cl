// Hides a parameter with its value, in the block that follows. It takes a scope of its own, since
// a function's outermost one is its parameters'.
for (int ashlar_once_$name = 1; ashlar_once_$name; ashlar_once_$name = 0) for (__typeof__($name) $name = as_$type(($bits)($components)); ashlar_once_$name; ashlar_once_$name = 0)
