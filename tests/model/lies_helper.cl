/* What lies.cl includes, and Ashlar does not read. */
#define MOVE(c, to) c = to
