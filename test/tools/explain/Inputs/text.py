"""Runs lanewise-explain on one kernel, saved in many ways."""

import os
import subprocess

KERNEL = ("void pick(float *restrict a, float *b, int *c, int n) { "
          "for (int i = 0; i < n; ++i) a[i] = 2 * b[i]; }\n"
          "#include <ripple.h>\n"
          "void gather(float *a, int *b) {\n"
          "        size_t v = ripple_id(ripple_set_block_shape(0, 8), 0);\n"
          "        a[v] = /* ee */ a[b[v]];\n"
          "}\n").encode()


def explain(text, name=b"kernel.c"):
    """The heading, and the other lines."""
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    with open(name, "wb") as file:
        file.write(text)
    output = subprocess.check_output(["lanewise-explain", name]).decode()
    assert output.replace("\n", "").isprintable(), output
    return output.split("\n", 1)


def pointed_at(listing):
    """The five characters above each caret."""
    source = ""
    for line in listing.splitlines():
        if line.partition("|")[2].lstrip().startswith("^"):
            yield source[line.index("^"):][:5]
        else:
            source = line


clean = explain(KERNEL)[1]
assert list(pointed_at(clean)) == ["for (", "void ", "a[b[v"], clean

for text in (KERNEL.replace(b"\n", b"\r\n"), KERNEL.replace(b"\n", b"\r"),
             b"\xef\xbb\xbf" + KERNEL, KERNEL.replace(b" " * 8, b"\t"),
             KERNEL.rstrip()):
    assert explain(text)[1] == clean, text

for name, shown in (("mes données/noyau é.c".encode(), "données/noyau é.c"),
                    (b"caf\xe9.c", "caf<E9>.c"),
                    (b"$(touch x);'\".c", "$(touch x);'\".c"),
                    (b"\x1b[2J\n.c", "<U+001B>[2J<U+000A>.c")):
    heading, listing = explain(KERNEL, name)
    assert shown in heading and listing == clean, (heading, listing)

for comment, shown in (("éé".encode(), "éé"), (b"\xe9\xff", "<E9><FF>"),
                       (b"\x1b]0;x\x07", "<U+001B>]0;x<U+0007>"),
                       ("\u202e\x9b".encode(), "<U+202E><U+009B>")):
    listing = explain(KERNEL.replace(b"ee", comment))[1]
    assert f"/* {shown} */" in listing, listing
    assert list(pointed_at(listing))[-1] == "a[b[v", listing

# One of these takes the room of two letters.
wide = explain(KERNEL.replace(b"ee", "語".encode()))[1]
assert wide.replace("語", "ee") == clean, wide
