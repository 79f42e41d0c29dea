/* Updates one field of each struct. */
kernel void count(items_PARAM)
{
    items_FOREACH(i) {
        items_FIELD(c, i) += 1;
    }
}
