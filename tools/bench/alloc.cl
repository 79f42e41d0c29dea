/* The small launch of the benchmarks of pools: each item marks one word. */

kernel void stamp(global uint *words, uint value)
{
    words[get_global_id(0)] = value;
}
