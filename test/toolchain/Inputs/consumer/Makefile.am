AM_CFLAGS = -Wall -Werror
AM_CCASFLAGS = -Werror
bin_PROGRAMS = consumer
consumer_SOURCES = main.c kernel.c count.S
