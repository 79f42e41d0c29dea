// Ashlar from C++11: squares a row of numbers on the device.
#include <ashlar.h>

#include <iostream>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

// C++ has no compound literals, so this stands in for ASHLAR_PARAMS.
template <class Params> static Params defaults()
{
    Params params{};
    params.struct_size = sizeof params;
    return params;
}

static void check(ashlar_status status)
{
    if (status != ASHLAR_OK)
        throw std::runtime_error(ashlar_error_message());
}

static void square(std::vector<int> &numbers)
{
    ashlar_context *context;
    check(ashlar_context_create(nullptr, &context));
    // Releasing the context frees all that is made from it, so it alone needs an owner.
    std::unique_ptr<ashlar_context, void (*)(ashlar_context *)> owner(context,
                                                                      ashlar_context_release);

    auto row = defaults<ashlar_array_params>();
    row.type = ashlar_type_named("i32");
    row.shape = {1, {static_cast<int64_t>(numbers.size())}};
    auto arg = defaults<ashlar_arg>();
    arg.name = "a";
    check(ashlar_array_create_from(context, numbers.data(), &row, &arg.array));

    auto source = defaults<ashlar_kernel_params>();
    source.source = "kernel void square(a_PARAM) { a_FOREACH(x) a_SET(x, a_GET(x) * a_GET(x)); }";
    ashlar_kernel *kernel;
    check(ashlar_kernel_create(context, &source, &kernel));

    auto launch = defaults<ashlar_launch_params>();
    launch.args = &arg;
    launch.arg_count = 1;
    check(ashlar_launch(kernel, &launch, nullptr));
    check(ashlar_download(arg.array, numbers.data(), nullptr, nullptr));
}

int main()
try {
    std::vector<int> numbers(8);
    std::iota(numbers.begin(), numbers.end(), 0);
    square(numbers);
    for (size_t i = 0; i < numbers.size(); i++)
        std::cout << numbers[i] << (i + 1 < numbers.size() ? ' ' : '\n');
} catch (const std::exception &error) {
    std::cerr << "squares: " << error.what() << '\n';
    return 1;
}
