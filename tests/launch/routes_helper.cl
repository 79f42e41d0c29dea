/* A tap that Ashlar cannot see, and that lies outside those that it can. */
#define INCLUDED_TAP(...) src_NEAR(__VA_ARGS__)
