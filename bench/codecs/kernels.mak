# Adds to x264's makefile a checkasm whose driver is kernels.c.
include Makefile

kernels: kernels.c $(OBJCHK) libx264.a
	$(CC) $(CFLAGS) -O1 -DHIGH_BIT_DEPTH=0 -DBIT_DEPTH=8 -c $< -o kernels.o
	$(LD)$@ kernels.o $(OBJCHK) libx264.a $(LDFLAGS)
