void callee(void) {}
void (*volatile Call)(void) = callee;

/// Saving ZA round a call takes the runtime.
__arm_new("za") int main(void) { Call(); }
