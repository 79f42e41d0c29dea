/* Ray casting of a volume of any scalar type, in any layout. Axis 0 points up the picture. */

#define STEP 0.5f /* cells between samples */

/* Interpolates the eight cells around a point, which may lie outside the volume. */
float sample(volume_PARAM, float3 at)
{
    float3 corner = floor(at), part = at - corner;
    int x = (int)corner.x, y = (int)corner.y, z = (int)corner.z;
    float4 low = (float4)(volume_READ(z, y, x), volume_READ(z, y, x + 1),
                          volume_READ(z, y + 1, x), volume_READ(z, y + 1, x + 1));
    float4 high = (float4)(volume_READ(z + 1, y, x), volume_READ(z + 1, y, x + 1),
                           volume_READ(z + 1, y + 1, x), volume_READ(z + 1, y + 1, x + 1));
    float4 square = mix(low, high, part.z);
    float2 line = mix(square.lo, square.hi, part.y);
    return mix(line.x, line.y, part.x);
}

/* Colour, and opacity for one step, of a density from 0 to 1: faint flesh, red vessels, bone. */
float4 transfer(float density)
{
    float4 value = (float4)(0.5f, 0.2f, 0.15f, 0.004f * smoothstep(0.02f, 0.06f, density));
    value = mix(value, (float4)(0.85f, 0.2f, 0.12f, 0.2f), smoothstep(0.07f, 0.16f, density));
    value = mix(value, (float4)(0.95f, 0.8f, 0.6f, 0.35f), smoothstep(0.18f, 0.35f, density));
    return mix(value, (float4)(1, 1, 1, 0.9f), smoothstep(0.4f, 0.8f, density));
}

/* Lights a surface whose normal is the gradient. */
float3 shade(volume_PARAM, float3 at, float3 colour, float3 ahead, float3 light)
{
    float3 gradient = 0, along = (float3)(1, 0, 0);
    for (int axis = 0; axis < 3; axis++, along = along.zxy)
        gradient += along * (sample(volume_PASS, at + along) - sample(volume_PASS, at - along));
    float3 normal = normalize(gradient);
    float gloss = pown(fabs(dot(normal, normalize(light + ahead))), 32);
    return colour * (0.25f + 0.8f * fabs(dot(normal, light))) + 0.3f * gloss;
}

/* Parallel rays, turned about axis 0. `peak` is the value that has a density of 1. */
kernel void cast(volume_PARAM, image_PARAM, float peak, float degrees)
{
    float3 extent = (float3)(volume_EXTENT(2), volume_EXTENT(1), volume_EXTENT(0));
    float3 up = (float3)(0, 0, 1), ahead = (float3)(sinpi(degrees / 180), cospi(degrees / 180), 0);
    float3 right = cross(ahead, up), light = normalize(ahead + 0.5f * right - 0.5f * up);
    float depth = dot(fabs(ahead), extent), width = dot(fabs(right), extent);
    float pixel = fmax(extent.z / image_EXTENT(0), width / image_EXTENT(1));

    image_FOREACH(row, column) {
        float3 start = (extent - 1) / 2 - depth / 2 * ahead +
                       pixel * (column - (image_EXTENT(1) - 1) / 2.0f) * right -
                       pixel * (row - (image_EXTENT(0) - 1) / 2.0f) * up;
        float3 sum = 0;
        float clear = 1; /* how much of what lies further on still shows */
        for (int i = 0; i * STEP <= depth && clear > 0.01f; i++) {
            float3 at = start + i * STEP * ahead;
            float4 value = transfer(sample(volume_PASS, at) / peak);
            if (value.w > 0.01f)
                value.xyz = shade(volume_PASS, at, value.xyz, ahead, light);
            sum += clear * value.w * value.xyz;
            clear *= 1 - value.w;
        }
        sum += clear * (float3)(0.04f, 0.05f, 0.08f);
        image_SET(row, column, convert_uchar4_sat_rte(255 * (float4)(sum, 1)));
    }
}
