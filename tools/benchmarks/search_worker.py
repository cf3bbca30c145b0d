"""Runs one framework's search for search_race.py: it reports the ids, then a time for each line."""

import json
import pkgutil
import sys

from worker import seconds_per_step

if __name__ == "__main__":
    search = pkgutil.resolve_name(sys.argv[1])()
    print(json.dumps(search()), flush=True)
    for _ in sys.stdin:
        print(json.dumps([seconds_per_step(search, 0)]), flush=True)
