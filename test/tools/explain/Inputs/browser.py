"""Opens a page in a frame in Chromium, and runs a script on it."""

import html
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

VISITOR = """\
<iframe src="%s" width="1200" height="600" onload="visit(this)"></iframe>
<script>
function report(seen) {
  document.body.innerHTML = "<pre></pre>";
  document.querySelector("pre").textContent = JSON.stringify(seen);
}
function visit(frame) {
  const page = frame.contentDocument;
  const all = selector => [...page.querySelectorAll(selector)];
  %s
}
</script>
"""


def visit(page, script):
    """Returns what the script hands to `report`."""
    with tempfile.TemporaryDirectory() as work:
        visitor = Path(work, "visitor.html")
        visitor.write_text(VISITOR % (page.resolve().as_uri(), script))
        dom = subprocess.check_output(
            ["chromium", "--headless", "--disable-gpu", "--disable-quic",
             "--no-first-run", "--disable-background-networking",
             "--disable-sync", "--disable-component-update",
             f"--user-data-dir={work}/profile",
             *(["--no-sandbox"] if os.geteuid() == 0 else []),
             "--allow-file-access-from-files", "--virtual-time-budget=5000",
             "--dump-dom", visitor.as_uri()],
            stderr=subprocess.DEVNULL, encoding="utf-8", timeout=300)
    seen = json.loads(html.unescape(re.findall("<pre>(.*)</pre>", dom)[-1]))
    print(seen)
    return seen
