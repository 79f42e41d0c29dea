// A loop of differs() over a field's items, or over the components of a number.
#if $unrolls
#pragma unroll
#endif
${indent}for (int i = 0; i < $count; i++) {
$indent    const int at$inner = at$outer + $offset_bytes + i * $bytes;
#if $body
$body$indent}
#else
#if $tolerates
$indent    found |= bits_at(a + at$inner, $bytes) != bits_at(b + at$inner, $bytes) &&
$indent             apart_$bytes(a + at$inner, b + at$inner, tolerance);
#else
$indent    found |= bits_at(a + at$inner, $bytes) != bits_at(b + at$inner, $bytes);
#endif
$indent}
#endif
