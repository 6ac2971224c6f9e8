CC = clang-22
CFLAGS = -O2 -MMD -Werror $(shell pkg-config --cflags $(PACKAGE)) $(EXTRA)
LDLIBS = $(shell pkg-config --libs $(PACKAGE))

consumer: main.o kernel.o count.S
	$(CC) $(EXTRA) $^ $(LDLIBS) -o $@

-include *.d
