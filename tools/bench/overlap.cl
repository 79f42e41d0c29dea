/* Work whose length is an argument, and which no compiler can shorten. */
kernel void stir(a_PARAM, uint rounds)
{
    a_FOREACH(x) {
        uint value = a_GET(x);
        for (uint i = 0; i < rounds; i++)
            value = (value ^ value >> 15) * 2654435761u + i;
        a_SET(x, value);
    }
}
