"""Feeds the manifest reader long runs of a few tokens, which is how to find work that grows faster than its input.

python -m tests.fuzzing SEED COUNT CHARACTERS prints the processor time of each text that is slow.
"""

import random
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from ansible_collections.bulwark.k8s.plugins.module_utils.core.errors import InputError
from ansible_collections.bulwark.k8s.plugins.module_utils.core.manifests.reader import read_manifests

HEAD = "apiVersion: v1\nkind: Thing\nmetadata: {name: a}\n"
TOKENS = [
    *"{}[],:-?&*!|>'\"#%\n\n\n  \t\r\\a019._e\xa0\x85\ufeff",
    *("<<: ", "---\n", "...\n", "- ", "a: ", "v:\n", "&a ", "*a", "0x", "1e", "!!int ", "!!binary ", "!vault "),
    *("$ANSIBLE_VAULT;", "items: ", '"items":', '"a":1,', "{}", "kind: List\n", "sops: ", HEAD),
]
STARTS = [
    "",
    "",
    HEAD,
    f"{HEAD}v: ",
    f"{HEAD}w: &a {{b: [1, 2]}}\nv: ",
    '{"kind": "List", "apiVersion": "v1", "items": [',
]


def recipes(seed, count):
    chance = random.Random(seed)

    def some(least):
        return "".join(chance.choices(TOKENS, k=chance.randint(least, 3)))

    return [(chance.choice(STARTS) + some(0), some(1), some(0)) for _ in range(count)]


def main(seed, count, characters):
    with tempfile.TemporaryDirectory() as folder:
        for start, repeated, end in recipes(seed, count):
            Path(folder, "f").write_bytes((start + repeated * (characters // len(repeated)) + end).encode())
            began = time.process_time()
            with suppress(InputError):
                sum(1 for _ in read_manifests(paths=["f"], root=Path(folder)))
            if (spent := time.process_time() - began) > characters / 100_000:
                print(f"{spent:.1f} s: {start!r} + {repeated!r} ... + {end!r}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
