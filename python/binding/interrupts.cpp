// Answering to Ctrl-C, and to any other signal, in the middle of a long call.
#include <chrono>
#include <thread>
#include <utility>

#include "scope.hpp"

namespace
{

// The interpreter's lock guards both.
std::thread::id handling_thread;
std::exception_ptr interruption;

} // namespace

bool has_handler_raised(void *)
{
    if (interruption)
        return true;
    handling_thread = std::this_thread::get_id();
    if (PyErr_CheckSignals() != 0)
        interruption = std::make_exception_ptr(nb::python_error());
    handling_thread = {};
    return bool(interruption);
}

void throw_interruption()
{
    if (interruption)
        std::rethrow_exception(std::exchange(interruption, nullptr));
}

void wait_for_handlers()
{
    while (handling_thread != std::thread::id()) {
        if (handling_thread == std::this_thread::get_id())
            fail(DX_ERROR_ARGUMENT,
                 "a signal's handler cannot use a scope while it interrupts a call on one");
        nb::gil_scoped_release released;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}
