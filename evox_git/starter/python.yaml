- summary: pip refuses to install into a Python that the system manages
  tool: pip
  signals:
    - externally-managed-environment
    - PEP 668
    - pip install
    - venv
  context: Installing Python packages on Debian, Ubuntu or with Homebrew's Python
  error: |-
    error: externally-managed-environment

    × This environment is externally managed
  avoid: >-
    Running pip install against the system interpreter, or forcing it with
    --break-system-packages, which can break the system's own tools.
  fix: >-
    Create a virtual environment with `python3 -m venv .venv` and install with `.venv/bin/python
    -m pip install PACKAGE`. For a command-line application, use `pipx install PACKAGE`.
  triggers:
    commands:
      - pip install --break-system-packages

- summary: distutils is gone from Python 3.12 and later
  tool: python
  signals:
    - No module named 'distutils'
    - distutils
    - Python 3.12
    - setuptools
  context: Upgrading a project to Python 3.12, or building old packages and node-gyp addons with it
  error: "ModuleNotFoundError: No module named 'distutils'"
  avoid: >-
    Importing distutils, or trying to install a package of that name. It was removed from the
    standard library in Python 3.12.
  fix: >-
    Install setuptools, which ships a copy: `python -m pip install setuptools`. In your own code,
    replace distutils.version with packaging.version and distutils.spawn.find_executable with
    shutil.which.
  triggers:
    commands:
      - pip install distutils

- summary: A module with relative imports fails when run by its file path
  tool: python
  signals:
    - attempted relative import
    - no known parent package
    - python -m
  context: Running one module of a Python package as a script
  error: 'ImportError: attempted relative import with no known parent package'
  avoid: >-
    Running `python pkg/main.py`, which loads the file outside its package, or patching sys.path
    to get around that.
  fix: >-
    Run it as a module from the folder that holds the package: `python -m pkg.main`.
  proof:
    needs: [python3]
    files:
      - path: pkg/__init__.py
      - path: pkg/util.py
        content: VALUE = 1
      - path: pkg/main.py
        content: from .util import VALUE
    reproduce: python3 pkg/main.py
    confirm: python3 -m pkg.main

- summary: Two Python modules that import names from each other fail to load
  tool: python
  signals:
    - circular import
    - partially initialized module
    - cannot import name
  context: Splitting a Python module in two that refer to each other
  error: "ImportError: cannot import name 'Order' from partially initialized module 'shop.orders' (most likely due to a circular import) (/app/shop/orders.py)"
  avoid: >-
    Using `from a import name` at the top of b while a imports from b. One of them always runs
    before the other has defined the name.
  fix: >-
    Move what both need into a third module. Otherwise import inside the function that uses the
    name, or under `if TYPE_CHECKING:` when only annotations need it.
  proof:
    needs: [python3]
    files:
      - path: shop/__init__.py
      - path: shop/orders.py
        content: |-
          from shop.users import User
          class Order: pass
      - path: shop/users.py
        content: |-
          from shop.orders import Order
          class User:
              def order(self):
                  return Order()
    reproduce: python3 -B -c 'from shop.orders import User; User().order()'
    expect: from partially initialized module
    fixed_files:
      - path: shop/users.py
        content: |-
          class User:
              def order(self):
                  from shop.orders import Order
                  return Order()

- summary: A script named after a library module hides that module
  tool: python
  signals:
    - partially initialized module
    - has no attribute
    - module shadowing
    - random.py
  context: Naming a new Python script or scratch file
  error: "AttributeError: partially initialized module 'random' has no attribute 'randint' (most likely due to a circular import)"
  avoid: >-
    Naming a file after a module that it imports, such as random.py, csv.py or requests.py. The
    script's folder comes first on sys.path, so the file imports itself.
  fix: >-
    Rename the file. To see which file wins, print the module's `__file__`.
  proof:
    needs: [python3]
    files:
      - path: random.py
        content: |-
          import random
          print(random.randint(1, 6))
    reproduce: python3 -S random.py
    expect: module 'random' has no attribute 'randint'
    apply: mv random.py roll_dice.py
    confirm: python3 roll_dice.py

- summary: json.dumps cannot serialise a datetime
  tool: python
  signals:
    - datetime is not JSON serializable
    - json.dumps
    - isoformat
  context: Writing database rows or API responses that hold dates as JSON in Python
  error: 'TypeError: Object of type datetime is not JSON serializable'
  avoid: >-
    Passing datetime or date objects to json.dumps. JSON has no date type.
  fix: >-
    Convert them with `.isoformat()`, or pass `default=lambda value: value.isoformat()` to
    json.dumps. Read them back with datetime.fromisoformat.
  proof:
    needs: [python3]
    files:
      - path: dump.py
        content: |-
          import json
          from datetime import datetime
          json.dumps({"at": datetime.now()})
    reproduce: python3 dump.py
    fixed_files:
      - path: dump.py
        content: |-
          import json
          from datetime import datetime
          json.dumps({"at": datetime.now()}, default=lambda value: value.isoformat())

- summary: Datetimes with and without a time zone cannot be compared
  tool: python
  signals:
    - offset-naive
    - offset-aware
    - timezone.utc
    - utcnow
  context: Checking an expiry or sorting timestamps parsed from an API in Python
  error: "TypeError: can't compare offset-naive and offset-aware datetimes"
  avoid: >-
    Comparing a parsed timestamp that has an offset with datetime.now() or datetime.utcnow(). Both
    return a value without a time zone.
  fix: >-
    Use `datetime.now(timezone.utc)`. Give a naive value that you know to be UTC its zone with
    `.replace(tzinfo=timezone.utc)`; do not strip the zone from the other side.
  proof:
    needs: [python3]
    files:
      - path: expiry.py
        content: |-
          from datetime import datetime
          assert datetime.fromisoformat("2020-01-01T00:00:00+00:00") < datetime.now()
    reproduce: python3 expiry.py
    fixed_files:
      - path: expiry.py
        content: |-
          from datetime import datetime, timezone
          assert datetime.fromisoformat("2020-01-01T00:00:00+00:00") < datetime.now(timezone.utc)

- summary: asyncio.run fails inside code that is already asynchronous
  tool: python
  signals:
    - asyncio.run
    - running event loop
    - await
  context: Calling async code from a Jupyter notebook, an async web handler or an async test
  error: 'RuntimeError: asyncio.run() cannot be called from a running event loop'
  avoid: >-
    Calling asyncio.run() in a coroutine or a notebook cell. A thread runs only one event loop at
    a time.
  fix: >-
    Use `await work()` there, and make the calling function `async def`. Keep a single
    asyncio.run() at the program's entry point.
  proof:
    needs: [python3]
    files:
      - path: app.py
        content: |-
          import asyncio
          async def main():
              asyncio.run(asyncio.sleep(0))
          asyncio.run(main())
    reproduce: python3 app.py
    fixed_files:
      - path: app.py
        content: |-
          import asyncio
          async def main():
              await asyncio.sleep(0)
          asyncio.run(main())

- summary: multiprocessing workers crash at start without a main guard
  tool: python
  signals:
    - bootstrapping phase
    - multiprocessing
    - freeze_support
    - spawn
  context: Using multiprocessing, ProcessPoolExecutor or DataLoader workers on macOS, Windows or Python 3.14
  error: |-
    RuntimeError:
            An attempt has been made to start a new process before the
            current process has finished its bootstrapping phase.
  avoid: >-
    Starting processes at a module's top level. With the spawn and forkserver start methods each
    worker imports the main module, and so starts workers again.
  fix: >-
    Move the code that starts processes under `if __name__ == "__main__":`, and keep the worker
    functions at module level.
  proof:
    needs: [python3]
    files:
      - path: work.py
        content: |-
          import multiprocessing, sys
          worker = multiprocessing.get_context("spawn").Process(target=print)
          worker.start()
          worker.join()
          sys.exit(worker.exitcode)
    reproduce: python3 work.py
    expect: current process has finished its bootstrapping phase
    fixed_files:
      - path: work.py
        content: |-
          import multiprocessing, sys
          if __name__ == "__main__":
              worker = multiprocessing.get_context("spawn").Process(target=print)
              worker.start()
              worker.join()
              sys.exit(worker.exitcode)

- summary: A dataclass refuses a list or dict as a default value
  tool: python
  signals:
    - mutable default
    - default_factory
    - dataclass
  context: Defining a Python dataclass with a list, dict or set field
  error: "ValueError: mutable default <class 'list'> for field tags is not allowed: use default_factory"
  avoid: >-
    Writing `tags: list = []` in a dataclass. Every instance would share that one list.
  fix: >-
    Use `tags: list = field(default_factory=list)`, with `field` imported from dataclasses.
  proof:
    needs: [python3]
    files:
      - path: post.py
        content: |-
          from dataclasses import dataclass
          @dataclass
          class Post:
              tags: list = []
    reproduce: python3 post.py
    expect: 'for field tags is not allowed: use default_factory'
    fixed_files:
      - path: post.py
        content: |-
          from dataclasses import dataclass, field
          @dataclass
          class Post:
              tags: list = field(default_factory=list)

- summary: sqlite3 counts each character of a lone parameter as a binding
  tool: python
  signals:
    - Incorrect number of bindings supplied
    - sqlite3
    - one-element tuple
  context: Running a parameterised SQLite query with one value from Python
  error: 'sqlite3.ProgrammingError: Incorrect number of bindings supplied. The current statement uses 1, and there are 6 supplied.'
  avoid: >-
    Passing `(name)` as the parameters. Without a comma that is a string, and sqlite3 binds its
    characters one by one.
  fix: >-
    Pass a one-element tuple or a list: `db.execute(sql, (name,))`. Keep the placeholder; do not
    format the value into the SQL.
  proof:
    needs: [python3]
    files:
      - path: query.py
        content: |-
          import sqlite3
          sqlite3.connect(":memory:").execute("SELECT ?", ("widget"))
    reproduce: python3 query.py
    expect: Incorrect number of bindings supplied
    fixed_files:
      - path: query.py
        content: |-
          import sqlite3
          sqlite3.connect(":memory:").execute("SELECT ?", ("widget",))

- summary: Abstract base classes cannot be imported from collections since Python 3.10
  tool: python
  signals:
    - cannot import name 'Mapping' from 'collections'
    - collections.abc
    - MutableMapping
    - Python 3.10
  context: Running old Python code or old pinned dependencies on Python 3.10 or later
  error: "ImportError: cannot import name 'Mapping' from 'collections' (/usr/lib/python3.11/collections/__init__.py)"
  avoid: >-
    Importing Mapping, MutableMapping, Iterable or Callable from collections, or editing the
    installed package that does.
  fix: >-
    Import them from `collections.abc`. If the traceback ends in a dependency, upgrade that
    dependency.
  proof:
    needs: [python3]
    reproduce: python3 -c 'from collections import Mapping'
    expect: "ImportError: cannot import name 'Mapping' from 'collections'"
    confirm: python3 -c 'from collections.abc import Mapping'

- summary: json.load fails on a file with one JSON object per line
  tool: python
  signals:
    - 'JSONDecodeError: Extra data'
    - JSON Lines
    - jsonl
    - ndjson
  context: Reading logs, exports or data sets in JSON Lines format with Python
  error: 'json.decoder.JSONDecodeError: Extra data: line 2 column 1 (char 10)'
  avoid: >-
    Calling json.load on a JSON Lines file. It expects a single value and stops where the second
    begins.
  fix: >-
    Parse each line on its own: `[json.loads(line) for line in file if line.strip()]`. With
    pandas, use `read_json(path, lines=True)`.
  proof:
    needs: [python3]
    files:
      - path: events.jsonl
        content: |-
          {"id": 1}
          {"id": 2}
      - path: read.py
        content: |-
          import json
          json.load(open("events.jsonl"))
    reproduce: python3 read.py
    expect: 'JSONDecodeError: Extra data'
    fixed_files:
      - path: read.py
        content: |-
          import json
          rows = [json.loads(line) for line in open("events.jsonl") if line.strip()]
          assert len(rows) == 2
