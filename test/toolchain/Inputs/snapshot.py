"""Makes a bare repository whose branch `tested` has the checkout as it is."""

import sys

from run_everywhere import execute
from targets import ROOT

git = ["git", f"--git-dir={sys.argv[1]}", f"--work-tree={ROOT}",
       "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
execute(["git", "init", "--bare", "--initial-branch=tested", sys.argv[1]])
execute([*git, "add", "--all"])
execute([*git, "commit", "--message=Snapshot"])
