// Hides a parameter with its value.
__typeof__($name) $name = as_$type(($bits)($components));
