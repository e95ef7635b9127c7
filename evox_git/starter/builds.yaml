- summary: A Makefile recipe is indented with spaces
  tool: make
  signals:
    - missing separator
    - Makefile
    - tab
  context: Writing or editing a Makefile
  error: 'Makefile:2: *** missing separator.  Stop.'
  avoid: >-
    Indenting recipe lines with spaces, as many editors and pasted snippets do.
  fix: >-
    Start each recipe line with one tab character. Set `indent_style = tab` for Makefile in
    .editorconfig to keep it so.
  proof:
    needs: [make]
    files:
      - path: Makefile
        content: |-
          all:
              echo built
    reproduce: make
    expect: missing separator
    apply: printf 'all:\n\techo built\n' > Makefile

- summary: The linker cannot find maths functions without -lm
  tool: cc
  signals:
    - undefined reference to `sqrt'
    - -lm
    - libm
    - link order
  context: Compiling a C program that includes math.h on Linux
  error: |-
    main.c:(.text+0x23): undefined reference to `sqrt'
    collect2: error: ld returned 1 exit status
  avoid: >-
    Leaving out -lm, or putting it before the source files. The header only declares the
    functions, and the linker reads its arguments in order.
  fix: >-
    Add `-lm` after the source and object files: `cc main.c -lm`. In a Makefile put it in LDLIBS,
    not LDFLAGS.
  proof:
    needs: [cc, ldd]
    files:
      - path: main.c
        content: |-
          #include <math.h>
          int main(int argc, char **argv) { return sqrt(argc) < 1; }
    reproduce: cc main.c
    expect: undefined reference to `sqrt'
    confirm: cc main.c -lm

- summary: A variable defined in a C header is defined once in every file
  tool: cc
  signals:
    - multiple definition of
    - first defined here
    - extern
    - -fno-common
  context: Sharing a global variable between C files, or building old C code with GCC 10 or later
  error: "/usr/bin/ld: state.o:(.bss+0x0): multiple definition of `counter'; main.o:(.bss+0x0): first defined here"
  avoid: >-
    Defining a variable in a header. Include guards do not help, as each source file is compiled
    on its own.
  fix: >-
    Declare it in the header as `extern int counter;` and define it in exactly one .c file. For
    old code that you cannot change, add `-fcommon` to CFLAGS.
  proof:
    needs: [cc, ldd]
    files:
      - path: state.h
        content: int counter;
      - path: state.c
        content: '#include "state.h"'
      - path: main.c
        content: |-
          #include "state.h"
          int main(void) { return counter; }
    reproduce: cc -c main.c state.c && cc main.o state.o
    expect: multiple definition of `counter'
    fixed_files:
      - path: state.h
        content: extern int counter;
      - path: state.c
        content: |-
          #include "state.h"
          int counter;

- summary: A shared library cannot be linked from objects built without -fPIC
  tool: cc
  signals:
    - recompile with -fPIC
    - making a shared object
    - relocation
  context: Building a shared library or a native extension that links a static library
  error: "/usr/bin/ld: count.o: relocation R_X86_64_PC32 against symbol `counter' can not be used when making a shared object; recompile with -fPIC"
  avoid: >-
    Adding -fPIC only to the link step, or keeping object files from the earlier build.
  fix: >-
    Compile every object with `-fPIC`, those in static libraries too, and rebuild from clean. In
    CMake, set CMAKE_POSITION_INDEPENDENT_CODE to ON.
  proof:
    needs: [cc, ldd]
    files:
      - path: count.c
        content: |-
          int counter;
          int next(void) { return ++counter; }
    setup: cc -fno-pic -c count.c
    reproduce: cc -shared -o libcount.so count.o
    expect: recompile with -fPIC
    apply: cc -fPIC -c count.c

- summary: A program links but cannot find its shared library when it starts
  tool: cc
  signals:
    - error while loading shared libraries
    - cannot open shared object file
    - rpath
    - LD_LIBRARY_PATH
  context: Running a program linked against a library outside the system's folders
  error: './app: error while loading shared libraries: libgreet.so: cannot open shared object file: No such file or directory'
  avoid: >-
    Expecting -L to apply at run time. It only tells the linker where to look.
  fix: >-
    List what is missing with `ldd PROGRAM`. For a system library, install its package. For your
    own, set LD_LIBRARY_PATH to its folder for the command or, if it lies beside the program, link
    with `-Wl,-rpath,'$ORIGIN'` (`$$ORIGIN` in a Makefile).
  applies_to:
    os: [linux]
  proof:
    needs: [cc, ldd]
    files:
      - path: greet.c
        content: int greet(void) { return 0; }
      - path: main.c
        content: |-
          int greet(void);
          int main(void) { return greet(); }
    setup: |-
      cc -shared -fPIC -o libgreet.so greet.c
      cc -o app main.c -L. -lgreet
    reproduce: ./app
    expect: error while loading shared libraries
    apply: cc -o app main.c -L. -lgreet -Wl,-rpath,'$ORIGIN'

- summary: Building a C extension fails without the Python headers
  tool: pip
  signals:
    - 'Python.h: No such file or directory'
    - python3-dev
    - python3-devel
  context: Installing a Python package that has no wheel for this platform
  error: 'module.c:1:10: fatal error: Python.h: No such file or directory'
  avoid: >-
    Reinstalling pip or the package. The compiler needs the interpreter's headers, which
    distributions package separately.
  fix: >-
    Install the headers for the same Python version: python3-dev on Debian, Ubuntu and Alpine, or
    python3-devel on Fedora. When you call the compiler yourself, add `$(python3-config
    --includes)`.
