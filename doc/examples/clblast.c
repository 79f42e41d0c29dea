/* Hands a pool's blocks to CLBlast, which computes y = 2x + y in them. */
#include <ashlar.h>

#include <clblast_c.h>
#include <stdio.h>

#define CELLS 1000

static ashlar_status add_twice(ashlar_context *context, const float *x, float *y)
{
    const size_t bytes = CELLS * sizeof(float);
    const ashlar_block_params *size = ASHLAR_PARAMS(ashlar_block_params, .bytes = bytes);
    ashlar_pool *scratch = NULL;
    ashlar_block *blocks[2];
    cl_command_queue queue = NULL;
    ashlar_status status = ASHLAR_OK;
    if ((status = ashlar_queue_get_cl(context, NULL, 0, &queue)) ||
        (status = ashlar_pool_create(context, NULL, &scratch)) ||
        (status = ashlar_pool_allocate(scratch, size, &blocks[0])) ||
        (status = ashlar_pool_allocate(scratch, size, &blocks[1])))
        return status;

    cl_mem on_x = ashlar_block_get_cl(blocks[0]);
    cl_mem on_y = ashlar_block_get_cl(blocks[1]);
    int code = 0;
    if ((code = clEnqueueWriteBuffer(queue, on_x, CL_TRUE, 0, bytes, x, 0, NULL, NULL)) ||
        (code = clEnqueueWriteBuffer(queue, on_y, CL_TRUE, 0, bytes, y, 0, NULL, NULL)) ||
        (code = CLBlastSaxpy(CELLS, 2, on_x, 0, 1, on_y, 0, 1, &queue, NULL)) ||
        (code = clEnqueueReadBuffer(queue, on_y, CL_FALSE, 0, bytes, y, 0, NULL, NULL)))
        return ashlar_fail(ASHLAR_ERROR_OPENCL, "OpenCL or CLBlast failed with %d", code);

    /* The commands are in the context's queue, so the pool knows to let them finish. */
    if ((status = ashlar_pool_reset(scratch)))
        return status;
    return clFinish(queue) ? ashlar_fail(ASHLAR_ERROR_OPENCL, "clFinish failed") : ASHLAR_OK;
}

int main(void)
{
    float x[CELLS];
    float y[CELLS];
    for (int i = 0; i < CELLS; i++)
        x[i] = y[i] = (float)i;
    ashlar_context *context = NULL;
    if (ashlar_context_create(NULL, &context) || add_twice(context, x, y))
        fprintf(stderr, "%s\n", ashlar_error_message());
    CLBlastClearCache();
    ashlar_context_release(context);
    int wrong = 0;
    for (int i = 0; i < CELLS; i++)
        wrong += y[i] != 3 * x[i];
    printf("%d of %d cells are wrong\n", wrong, CELLS);
    return wrong != 0;
}
