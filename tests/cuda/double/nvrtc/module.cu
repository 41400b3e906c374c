// Comes after a kernel's source. The compiler is told KERNEL and MOST_THREADS.

template <class Parameter>
Parameter parameter_of(void (*kernel)(Parameter));
typedef decltype(parameter_of(KERNEL)) Parameter;

static void run_thread(const void* parameter) { KERNEL(*(const Parameter*)parameter); }

extern "C" {
// The linker defines these only if there is such a section.
__shared__ __attribute__((used)) char no_shared_memory[1];
__attribute__((visibility("hidden"))) extern char __start_shared_memory[], __stop_shared_memory[];

// The compiler's checks call these where a GPU would fault, or reach another array.
void __ubsan_handle_type_mismatch_v1(void*, void*) {
  cuda_double_module.require(false, "a kernel's loads and stores are aligned");
}

void __ubsan_handle_out_of_bounds(void*, void*) {
  cuda_double_module.require(false, "a kernel stays within its arrays");
}
}

#define QUOTED(name) #name
#define NAME_OF(name) QUOTED(name)

cuda_double::Module cuda_double_module = {NAME_OF(KERNEL), MOST_THREADS, sizeof(Parameter),
                                          run_thread, __start_shared_memory, __stop_shared_memory};
