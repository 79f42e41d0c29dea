/* Fork and join on arrays of structs: two swarms move on a queue each, then are compared. */
#include <ashlar.h>

#include <stdio.h>
#include <stdlib.h>

#define PARTICLES 4096
#define STEPS 16

typedef struct particle {
    float position;
    float velocity;
} particle;

static const char source[] = "kernel void move(swarm_PARAM, float pull)\n"
                             "{\n"
                             "    swarm_FOREACH(i) {\n"
                             "        swarm_FIELD(velocity, i) += pull;\n"
                             "        swarm_FIELD(position, i) += swarm_FIELD(velocity, i);\n"
                             "    }\n"
                             "}\n"
                             "kernel void compare(gap_PARAM, a_PARAM, b_PARAM)\n"
                             "{\n"
                             "    gap_FOREACH(i) {\n"
                             "        gap_SET(i, a_FIELD(position, i) - b_FIELD(position, i));\n"
                             "    }\n"
                             "}\n";

static void check(ashlar_status status)
{
    if (status != ASHLAR_OK) {
        fprintf(stderr, "particles: %s\n", ashlar_error_message());
        exit(EXIT_FAILURE);
    }
}

static ashlar_array *make_array(ashlar_context *context, const ashlar_type *type,
                                const char *layout)
{
    ashlar_array *array;
    check(ashlar_array_create(context,
                              ASHLAR_PARAMS(ashlar_array_params, .type = type,
                                            .shape = {1, {PARTICLES}}, .layout = layout),
                              &array));
    return array;
}

static ashlar_kernel *make_kernel(ashlar_context *context, const char *name)
{
    ashlar_kernel *kernel;
    check(ashlar_kernel_create(
        context, ASHLAR_PARAMS(ashlar_kernel_params, .source = source, .name = name), &kernel));
    return kernel;
}

/* The fork: nothing here waits. The fence ends when the swarm has made all its steps. */
static ashlar_fence *fork_swarm(ashlar_context *context, ashlar_kernel *move, ashlar_array *swarm,
                                const particle *start, float pull)
{
    ashlar_queue *queue;
    check(ashlar_queue_create(context, NULL, &queue));
    const ashlar_async *on_queue = ASHLAR_PARAMS(ashlar_async, .queue = queue);
    check(ashlar_upload(swarm, start, NULL, on_queue));
    const ashlar_launch_params all = {
        sizeof all, ASHLAR_ARGS(ASHLAR_ARG("swarm", swarm), ASHLAR_ARG("pull", pull)),
        .steps = STEPS};
    check(ashlar_launch(move, &all, on_queue));
    ashlar_fence *moved;
    check(ashlar_join(context, ASHLAR_PARAMS(ashlar_async, .queue = queue, .fence = &moved)));
    ashlar_queue_release(queue);
    return moved;
}

int main(void)
{
    static particle start[PARTICLES];
    static float gaps[PARTICLES];
    for (int i = 0; i < PARTICLES; i++)
        start[i] = (particle){(float)i, (float)(i % 7)};

    ashlar_context *context;
    const ashlar_type *type;
    const ashlar_field fields[] = {ASHLAR_FIELD(particle, position, "f32"),
                                   ASHLAR_FIELD(particle, velocity, "f32")};
    check(ashlar_context_create(NULL, &context));
    check(ashlar_type_create(ASHLAR_PARAMS(ashlar_type_params, .size_bytes = sizeof(particle),
                                           .fields = fields, .field_count = 2),
                             &type));
    ashlar_array *a = make_array(context, type, "linear");
    ashlar_array *b = make_array(context, type, "linear+soa");
    ashlar_array *gap = make_array(context, ashlar_type_named("f32"), "linear");
    ashlar_type_release(type);

    ashlar_kernel *move = make_kernel(context, "move");
    ashlar_fence *moved[] = {fork_swarm(context, move, a, start, 3),
                             fork_swarm(context, move, b, start, 1)};

    /* The join. Reading both swarms would order this launch after them even without `wait`. */
    check(ashlar_launch(
        make_kernel(context, "compare"),
        ASHLAR_PARAMS(ashlar_launch_params,
                      ASHLAR_ARGS(ASHLAR_ARG("gap", gap), ASHLAR_ARG("a", a), ASHLAR_ARG("b", b))),
        ASHLAR_PARAMS(ashlar_async, .wait = moved, .wait_count = 2)));
    check(ashlar_download(gap, gaps, NULL, NULL));
    ashlar_context_release(context);

    /* A pull that is greater by 2 gains 2 + 4 + ... over the steps. */
    int wrong = 0;
    for (int i = 0; i < PARTICLES; i++)
        wrong += gaps[i] != STEPS * (STEPS + 1);
    printf("the swarms are %g apart; %d particles are wrong\n", gaps[0], wrong);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
