- summary: Node rejects import statements in a CommonJS package
  tool: node
  signals:
    - Cannot use import statement outside a module
    - type module
    - mjs
  context: Adding a script with import syntax to a Node project
  error: 'SyntaxError: Cannot use import statement outside a module'
  avoid: >-
    Using `import` in a .js file that Node loads as CommonJS.
  fix: >-
    Rename the file to .mjs. If the whole package uses import, set `"type": "module"` in
    package.json and rename the files that still use require to .cjs. Under Jest, have babel-jest
    or ts-jest transform the file instead.
  proof:
    needs: [node]
    files:
      - path: package.json
        content: '{"type": "commonjs"}'
      - path: app.js
        content: import path from "node:path";
    reproduce: node app.js
    apply: mv app.js app.mjs
    confirm: node app.mjs

- summary: require does not exist in an ES module
  tool: node
  signals:
    - require is not defined in ES module scope
    - createRequire
    - cjs
  context: Writing a script or a config file in a Node package whose type is module
  error: 'ReferenceError: require is not defined in ES module scope, you can use import instead'
  avoid: >-
    Calling require() in a .js file of a package with `"type": "module"`, or removing that
    setting, which breaks the other files.
  fix: >-
    Use `import`, or rename the file to .cjs. To keep one require call, make it with
    `createRequire(import.meta.url)` from node:module.
  proof:
    needs: [node]
    files:
      - path: package.json
        content: '{"type": "module"}'
      - path: app.js
        content: const path = require("node:path");
    reproduce: node app.js
    expect: 'ReferenceError: require is not defined in ES module scope'
    fixed_files:
      - path: app.js
        content: import path from "node:path";

- summary: __dirname does not exist in an ES module
  tool: node
  signals:
    - __dirname is not defined
    - import.meta.url
    - fileURLToPath
  context: Finding files beside a script after moving a Node project to ES modules
  error: 'ReferenceError: __dirname is not defined in ES module scope'
  avoid: >-
    Using __dirname or __filename in an ES module, or replacing them with process.cwd(), which
    depends on where the command is run.
  fix: >-
    Use `import.meta.dirname` on Node 20.11 or later. On any version, `fileURLToPath(new URL(".",
    import.meta.url))` gives the folder; import it from node:url.
  proof:
    needs: [node]
    files:
      - path: app.mjs
        content: |-
          import "node:path";
          console.log(__dirname);
    reproduce: node app.mjs
    fixed_files:
      - path: app.mjs
        content: |-
          import { fileURLToPath } from "node:url";
          console.log(fileURLToPath(new URL(".", import.meta.url)));

- summary: A relative ES module import needs its file extension
  tool: node
  signals:
    - ERR_MODULE_NOT_FOUND
    - imported from
    - file extension
    - NodeNext
  context: Running ES modules or compiled TypeScript directly with Node
  error: "Error [ERR_MODULE_NOT_FOUND]: Cannot find module '/app/util' imported from /app/app.js"
  avoid: >-
    Writing `import "./util"` as bundlers allow. Node's ES module loader adds no extension.
  fix: >-
    Write the whole file name: `import "./util.js"`. In TypeScript also write .js, and set
    `moduleResolution` and `module` to NodeNext so that the compiler checks it. If the message
    says "Cannot find package" instead, that package is not installed.
  proof:
    needs: [node]
    files:
      - path: package.json
        content: '{"type": "module"}'
      - path: util.js
        content: export const one = 1;
      - path: app.js
        content: import { one } from "./util";
    reproduce: node app.js
    expect: 'Error [ERR_MODULE_NOT_FOUND]: Cannot find module'
    fixed_files:
      - path: app.js
        content: import { one } from "./util.js";

- summary: JSON.stringify throws on a BigInt
  tool: node
  signals:
    - Do not know how to serialize a BigInt
    - JSON.stringify
    - bigint
  context: Returning 64-bit ids or counts from a database driver as JSON in Node
  error: 'TypeError: Do not know how to serialize a BigInt'
  avoid: >-
    Passing BigInt values to JSON.stringify, or converting them with Number(), which loses digits
    above 2^53.
  fix: >-
    Pass a replacer that writes them as strings: `JSON.stringify(data, (key, value) => typeof
    value === "bigint" ? value.toString() : value)`.
  proof:
    needs: [node]
    files:
      - path: app.js
        content: 'JSON.stringify({ id: 1n });'
    reproduce: node app.js
    fixed_files:
      - path: app.js
        content: 'JSON.stringify({ id: 1n }, (key, value) => typeof value === "bigint" ? value.toString() : value);'

- summary: Old build tools fail on Node 17 and later because OpenSSL 3 dropped MD4
  tool: node
  signals:
    - ERR_OSSL_EVP_UNSUPPORTED
    - digital envelope routines
    - webpack 4
    - md4
  context: Building a project that uses webpack 4 or react-scripts 4 on a current Node
  error: 'Error: error:0308010C:digital envelope routines::unsupported'
  avoid: >-
    Hashing with MD4, as webpack 4 does. OpenSSL 3 leaves it out of its default provider.
  fix: >-
    Upgrade to webpack 5.61 or later (react-scripts 5), and use sha256 in your own createHash
    calls. Until then, set `NODE_OPTIONS=--openssl-legacy-provider` for the build command only.
  proof:
    needs: [node]
    files:
      - path: hash.js
        content: require("node:crypto").createHash("md4");
    reproduce: node hash.js
    expect: digital envelope routines::unsupported
    fixed_files:
      - path: hash.js
        content: require("node:crypto").createHash("sha256");

- summary: execSync kills a command whose output passes one megabyte
  tool: node
  signals:
    - ENOBUFS
    - spawnSync
    - maxBuffer
    - execSync
  context: Capturing long output, such as a git log or diff, from a Node script
  error: '<ref *1> Error: spawnSync /bin/sh ENOBUFS'
  avoid: >-
    Capturing large output with the default maxBuffer of 1 MiB. The command is killed and its
    output cut short.
  fix: >-
    Pass a larger limit, such as `{ maxBuffer: 64 * 1024 * 1024 }`. If you do not need the text,
    use `{ stdio: "inherit" }`; for unbounded output, stream it with spawn.
  proof:
    needs: [node]
    files:
      - path: run.js
        content: require("node:child_process").execSync("head -c 2000000 /dev/zero");
    reproduce: node run.js
    expect: spawnSync /bin/sh ENOBUFS
    fixed_files:
      - path: run.js
        content: 'require("node:child_process").execSync("head -c 2000000 /dev/zero", { maxBuffer: 64 * 1024 * 1024 });'

- summary: npm ci fails when the lock file is missing or older than package.json
  tool: npm
  signals:
    - npm ci
    - package-lock.json
    - in sync
    - EUSAGE
  context: Changing dependencies by hand, without npm install
  error: |-
    npm error
    npm error `npm ci` can only install packages when your package.json and package-lock.json or npm-shrinkwrap.json are in sync. Please update your lock file with `npm install` before continuing.
  avoid: >-
    Editing dependencies in package.json alone, or deleting package-lock.json to get past the
    check, which upgrades everything else too.
  fix: >-
    Run `npm install` (or `npm install --package-lock-only`) and commit package-lock.json together
    with package.json.
  triggers:
    commands:
      - rm package-lock.json
  proof:
    needs: [node, npm]
    files:
      - path: .npmrc
        content: |-
          offline=true
          audit=false
          update-notifier=false
      - path: lib/package.json
        content: '{"name": "lib", "version": "1.0.0"}'
      - path: package.json
        content: '{"name": "app", "dependencies": {"lib": "file:lib"}}'
      - path: package-lock.json
        content: '{"name": "app", "lockfileVersion": 3, "packages": {"": {"name": "app"}}}'
    reproduce: npm ci
    expect: can only install packages when your package.json and package-lock.json
    apply: npm install --package-lock-only

- summary: Node runs out of heap in a large build or test run
  tool: node
  signals:
    - JavaScript heap out of memory
    - max-old-space-size
    - Reached heap limit
  context: Building or type-checking a large JavaScript or TypeScript project
  error: 'FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory'
  avoid: >-
    Running the same command again. V8's heap limit stays the same however much memory is free.
  fix: >-
    Raise the limit for that command with `NODE_OPTIONS=--max-old-space-size=4096` (megabytes,
    below the machine's or container's memory). If use keeps growing, look for the leak with
    `--heapsnapshot-near-heap-limit=1`.
