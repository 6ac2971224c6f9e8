// Mistakes in the arguments of the functions of <ripple.h>.
// RUN: %cc -c -ferror-limit=0 -Xclang -verify -Xclang -verify-ignore-unexpected=note %s -o %t.o
// RUN: %cxx -O2 -x c++ -c -ferror-limit=0 -Xclang -verify -Xclang -verify-ignore-unexpected=note %s -o %t.o

#include <ripple.h>

typedef int Int4 __attribute__((vector_size(16)));
int Out[64], Unknown;
Int4 Natives[8];

#define CASE(Name, ...)                                                        \
  void Name(void) {                                                            \
    ripple_block_t B = ripple_set_block_shape(0, 8, 2);                        \
    size_t X = ripple_id(B, 0), Y = ripple_id(B, 1), K = X + 8 * Y;            \
    int Row = Out[X], Grid = Out[K];                                           \
    Out[K] = __VA_ARGS__;                                                      \
  }
#define BLOCK(...) ripple_set_block_shape(0, __VA_ARGS__)

static size_t beyond(size_t K, size_t N) { return K + N + 1; }
static size_t same(size_t K, size_t N) { return K; }

// clang-format off
CASE(unit, ripple_get_block_size(ripple_set_block_shape(1, 8), 0)) // expected-error {{must be the constant 0}}
CASE(dynamic, ripple_id(BLOCK(Unknown), 0)) // expected-error {{the size of a block must be a constant}}
CASE(large, ripple_get_block_size(BLOCK(256, 257), 0)) // expected-error {{the limit is 65536 lanes}}
CASE(negative, ripple_get_block_size(BLOCK(-8), 0)) // expected-error {{the limit is 65536 lanes}}
CASE(dimension, ripple_id(B, 10)) // expected-error {{dimension 10 is out of range}}
CASE(whichId, ripple_id(B, Unknown)) // expected-error {{given to 'ripple_id' must be constant}}
CASE(whichDims, ripple_reduceadd(Unknown, Row)) // expected-error {{given to 'ripple_reduceadd' must be constant}}
CASE(rank, ripple_scanmax(4, Row)) // expected-error {{'ripple_scanmax' selects dimension 2}}
CASE(broadcast, ripple_broadcast(BLOCK(4), 1, Row)) // expected-error {{cannot broadcast a value of shape 8 to shape 4}}
CASE(slice, ripple_slice(Grid, -1, 2)) // expected-error {{index 2 is out of range for dimension 1 of shape 8x2}}
CASE(whichSlice, ripple_slice(Grid, Unknown)) // expected-error {{the indices given to 'ripple_slice' must be constant}}
CASE(pair, ripple_shuffle_pair(Row, Row, beyond)) // expected-error {{returns 16 for lane 7, which is out of range for two blocks of shape 8}}
CASE(whichIndices, ripple_shuffle(Row, Unknown ? same : beyond)) // expected-error {{must be known at compile time}}
CASE(rotate, ripple_rotate(Row, X)) // expected-error {{the amount of 'ripple_rotate' must be a scalar}}
CASE(permute, ripple_permute(Row, ripple_id(BLOCK(4), 0))) // expected-error {{shapes 8 and 4}}
CASE(stack, ripple_stack(B, Row)) // expected-error {{'ripple_stack' needs 2 values}}
CASE(reshape, ripple_reshape(B, Row)) // expected-error {{cannot turn shape 8 (256 bits) into shape 8x2 (512 bits)}}
CASE(reinterpret, ripple_reinterp_i8(B, Grid)) // expected-error {{(512 bits) into shape 8x2 (128 bits)}}
CASE(fromVector, vec_to_ripple(B, Natives[0])) // expected-error {{a vector of 4 elements and a block of shape 8x2}}
CASE(varyingVector, vec_to_ripple(BLOCK(1, 1), Natives[X])) // expected-error {{must not vary by lane}}
CASE(alignment, *ripple_ptr_alignment(Out + X, 24)) // expected-error {{must be a power of two}}
CASE(noLoop, ripple_parallel_idx(B, 0)) // expected-error {{of an annotated loop around it}}

__attribute__((ripple_vector_candidate))
void ripple_effect(Int4 X) { Natives[0] = X; }
void effect(int);

void masked(void) {
  int V = ripple_id(BLOCK(4), 0);
  if (Out[V])
    effect(V); // expected-error {{its vector candidate is neither 'mask_' nor 'pure_'}}
}

int quotient(int, int);
__attribute__((ripple_vector_candidate)) Int4 ripple_ew_quotient(Int4 A, Int4 B) { return A / B; }

void couldTrap(void) {
  int V = ripple_id(BLOCK(4), 0);
  if (V)
    Out[V] = quotient(9, V); // expected-error {{neither 'mask_' nor 'pure_'}}
}
