"""Writes the examples of a page into a directory.

Those that compile go to examples.c.inc and examples.cpp.inc. Those with an
`// error:` comment go to errors.c, for Clang's -verify. It is an error if the
files named after the directory do not call each example.
"""

import re
import sys
from pathlib import Path

page, directory, *users = map(Path, sys.argv[1:])
files = {"examples.c.inc": "", "examples.cpp.inc": "",
         "errors.c": "#include <ripple.h>\n"}
text = page.read_text()
for block in re.finditer(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
    language, code = block.groups()
    if "// error:" in code:
        files["errors.c"] += re.sub(r"// error: (.*)",
                                    r"// expected-error {{\1}}", code)
    else:
        line = text.count("\n", 0, block.start(2)) + 1
        files[f"examples.{language}.inc"] += f'#line {line} "{page}"\n{code}'

examples = files["examples.c.inc"] + files["examples.cpp.inc"]
checks = "".join(user.read_text() for user in users)
for name in re.findall(r"^(?!static)\w.*?(\w+)\(.*\{$", examples, re.M):
    if f"{name}(" not in checks:
        sys.exit(f"no test runs the example '{name}'")

directory.mkdir(parents=True, exist_ok=True)
for name, code in files.items():
    (directory / name).write_text(code)
