// RUN: %cc -std=c23 -fsyntax-only -Xclang -verify %s

typedef float Float4 __attribute__((vector_size(16)));
typedef int Int4 __attribute__((vector_size(16)));
typedef int Int8 __attribute__((vector_size(32)));
struct Pair {
  long First, Second;
};
#define CANDIDATE [[clang::ripple_vector_candidate]]

// clang-format off
CANDIDATE int Variable; // expected-error {{only applies to functions}}
__attribute__((ripple_vector_candidate(1))) Int4 ripple_argument(Int4); // expected-error {{takes no arguments}}

CANDIDATE Int4 unnamed(Int4); // expected-warning {{'unnamed' cannot be a vector candidate: its name does not start with 'ripple_'}}
Int4 ripple_t4q32_f(Int4); // expected-warning {{'t4q32' is not a shape such as 't32x4f32'}}
Int4 ripple_arg0_t4x0i32_f(Int4); // expected-warning {{'t4x0i32' is not a shape}}
Int4 ripple_t4i32_arg0_t4i32_f(Int4); // expected-warning {{gives one operand two shapes}}
Int4 ripple_uniform_t4i32_ret_t4i32_f(Int4); // expected-warning {{both 'uniform' and other shapes}}
Int4 ripple_byName(Int4, struct Pair); // expected-warning {{'struct Pair' is neither an element type nor a vector}}

CANDIDATE Int4 ripple_marked(Int4, struct Pair); // expected-error {{'struct Pair' is neither}}
CANDIDATE Int4 ripple_variadic(Int4, ...); // expected-error {{it is variadic}}
CANDIDATE int ripple_scalar(int); // expected-error {{it neither takes nor returns a vector}}
Int4 ripple_t4x2i32_f(Int4); // expected-error {{says that parameter 0 is 't4x2i32', but it is declared as 't4i32'}}
Int4 ripple_arg1_t4i32_f(Int4); // expected-error {{parameter 1, which does not exist}}
void ripple_ret_t4i32_f(Int4); // expected-error {{gives a shape to a 'void' result}}
Int4 ripple_ew_mask_f(Int8, Int8); // expected-error {{the shapes 8 and 4, whose lanes do not correspond}}
Int4 ripple_mask_f(Int4, Float4); // expected-error {{the mask, is not a vector of integers}}
Int4 ripple_mask_g(Int4, Int8); // expected-error {{its mask has 8 lanes, but its operands have 4}}

// Not candidates, and not mistakes.
int ripple_kernel(int *);
Int4 ripple_ret_urn(Int4);
Int4 ripple_tanh(Int4);
