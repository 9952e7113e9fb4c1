"""Files that many test files need, made once for each build of the program."""

import fcntl
import hashlib
import shutil
from pathlib import Path

from program import PROGRAM


def copy_of(make, tmp_path_factory):
    """A new folder with what `make(folder)` writes."""
    digest = hashlib.sha256(Path(PROGRAM).read_bytes())
    digest.update(Path(make.__code__.co_filename).read_bytes())
    home = Path(PROGRAM).parents[1] / "test-files" / make.__name__
    home.mkdir(parents=True, exist_ok=True)
    with home.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        made = home / digest.hexdigest()
        if not made.exists():
            shutil.rmtree(home)
            (home / "part").mkdir(parents=True)
            make(home / "part")
            (home / "part").rename(made)
        return shutil.copytree(made, tmp_path_factory.mktemp(make.__name__), dirs_exist_ok=True)
