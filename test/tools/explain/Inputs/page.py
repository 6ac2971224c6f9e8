"""Opens a page of lanewise-explain in a frame, and asks what is shown."""

import subprocess
from pathlib import Path

from browser import visit

NAME = "<img src=x> & {0} é.c"
SOURCE = """\
#include <ripple.h>
// </code></table><script>document.title = 1</script> &amp; {0} é
float odd(float) __asm__("<b>odd</b>");
void gather(float *a, int *b) {
  size_t v = ripple_id(ripple_set_block_shape(0, 8), 0);
  a[v] = odd(a[b[v]]);
}
""" + "\n" * 80 + """\
void count(int *a, int *h, int n) {
  for (int i = 0; i < n; ++i)
    ++h[a[i]];
}
"""

SCRIPT = """
  const texts = selector =>
    all(selector).filter(e => e.checkVisibility()).map(e => e.innerText);
  const box = selector => page.querySelector(selector).getBoundingClientRect();
  const seen = {
    title: page.title, heading: texts("h1"), source: texts("td code"),
    foreign: all("script, img, b, link, [src]").length,
    margin: texts("#L6 .margin"), slow: texts(".note.slow"),
    column: (box("#L6 .note").left - box("#L6 code").left)
      / box("#L6 code").width * texts("#L6 code")[0].length,
    before: box("#L89").top};
  page.querySelector("label.slow").click();
  seen.switchedOff = [texts(".note.slow"), texts(".note.scalar").length];
  page.querySelector("label.scalar + a").click();
  setTimeout(() => report({...seen, after: box("#L89").top}), 100);
"""

Path(NAME).write_bytes(SOURCE.replace("\n", "\r\n").encode("utf-8-sig"))
subprocess.run(["lanewise-explain", NAME, "--html=page.html", "-DX=<b>",
                "-march=x86-64-v3"], check=True)
seen = visit(Path("page.html"), SCRIPT)

assert seen["title"] == NAME and seen["heading"] == [NAME]
assert seen["source"] == SOURCE.splitlines()
assert seen["foreign"] == 0
assert seen["margin"][:2] == ["8", "1 of 8 x float"]
assert "'<b>odd</b>' runs once" in seen["slow"][0]
assert "is a gather" in seen["slow"][1]
assert round(seen["column"]) == len("  a[v] = ")
assert seen["switchedOff"] == [[], 2]
assert seen["before"] > 600 > seen["after"] > 0
