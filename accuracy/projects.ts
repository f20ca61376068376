import type { Language } from "./grammars.ts";

export interface Project {
  name: string;
  language: Language;
  /** Fills an empty folder, in bash with the functions of packages.sh. */
  prepare: string;
  /** The files that declarations are drawn from. */
  sources: RegExp;
  /** Names that a test expects in printed text, so that no rename of them can pass. */
  fixed?: RegExp;
  /** A bash command that succeeds on the untouched project. It keeps its caches in $SCRATCH. */
  judge: string;
  /** What it matches in the judge's output must stay as it was, for faults that fail nothing, such as a lost test. */
  tally?: RegExp;
  /** What compile_commands.json is written from. */
  units?: Units;
}

export interface Units {
  compiler: string;
  files: string;
}

/** With `stripInternal`, an incremental run would not check the users of an internal member again. */
const tsc = (program: string): string =>
  `node_modules/.bin/${program} --noEmit --pretty false --skipLibCheck --stripInternal false --incremental --tsBuildInfoFile $SCRATCH/tsc`;

const pytest = (paths: string): Pick<Project, "judge" | "tally"> => ({
  judge: `.venv/bin/python -B -m pytest -qx --tb=short --assert=plain -p no:cacheprovider ${paths}`,
  tally: /\d+ passed/g,
});

/** Compiles every package and its tests, and links nothing. Unlike `go vet`, it prints all of a package's errors. */
const GO = "GOCACHE=$SCRATCH go list -export -test -gcflags='-e -N -l' ./... >/dev/null";

const CARGO =
  "CARGO_TARGET_DIR=$SCRATCH RUSTFLAGS=-Awarnings cargo check -q --offline --all-targets --all-features --keep-going --message-format short";

const JAVAC =
  "javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -encoding UTF-8 -proc:none -nowarn -Xmaxerrs 10000" +
  " -cp 'lib/*' -d $SCRATCH $(find src -name '*.java')";

/** An error inside a macro is reported where the macro is used, as clangd does. */
const gcc = (units: Units, flags: string): Pick<Project, "judge" | "units"> => ({
  units,
  judge: `${units.compiler} -fsyntax-only -ftrack-macro-expansion=0 -fno-diagnostics-show-caret ${flags} ${units.files}`,
});

/** Without a linker, these are what notices a definition that has lost its prototype, or the reverse. */
const PROTOTYPES = "-Werror=implicit-function-declaration -Werror=missing-prototypes -Werror=implicit-int";

export const PROJECTS: readonly Project[] = [
  {
    name: "rxjs",
    language: "typescript",
    prepare: "npm_source rxjs@7.8.1; npm_dependencies typescript@5.3.3 tslib@2.8.1",
    sources: /^src\/.*\.ts$/,
    judge: tsc("tsc"),
  },
  {
    name: "immer",
    language: "typescript",
    prepare: `npm_source immer@10.1.1; npm_dependencies typescript@5.9.3
      tsconfig src '"strict": true, "lib": ["es2022"], "types": []'
      echo 'declare const process: any, console: any;' >src/host.d.ts`,
    sources: /^src\/.*(?<!\.d)\.ts$/,
    judge: tsc("tsc"),
  },
  {
    name: "query-core",
    language: "typescript",
    prepare: `npm_source @tanstack/query-core@5.62.0; rm -r build; npm_dependencies typescript@5.9.3
      tsconfig src '"strict": true, "types": []'
      echo 'declare const process: any;' >src/host.d.ts`,
    sources: /^src\/.*(?<!\.d)\.ts$/,
    judge: tsc("tsc"),
  },
  {
    name: "qs",
    language: "javascript",
    prepare: `npm_source qs@6.13.0
      npm_dependencies side-channel@1.0.6 tape@5.8.1 safer-buffer@2.1.2 for-each@0.3.3 has-override-mistake@1.0.1 \\
        has-property-descriptors@1.0.2 has-symbols@1.0.3 iconv-lite@0.5.2 object-inspect@1.13.2 mock-property@1.0.3 \\
        es-value-fixtures@1.4.2`,
    sources: /^lib\/.*\.js$/,
    judge: "node_modules/.bin/tape 'test/*.js' | grep -v '^ok'",
    tally: /^# pass .*/gm,
  },
  {
    name: "find-my-way",
    language: "javascript",
    prepare: `npm_source find-my-way@9.2.0
      npm_dependencies fast-deep-equal@3.1.3 fast-querystring@1.1.2 safe-regex2@4.0.1 proxyquire@2.1.3 rfdc@1.4.1
      rm test/methods.test.js # It needs an HTTP method that Node 20 lacks.`,
    sources: /^(lib\/.*|index)\.js$/,
    // `node --test` would start seventy processes. Only one file needs its own.
    judge: `run() { node --test-force-exit --test-reporter=tap "$@" | grep -E -A12 '^ *not ok|^# tests'; }
      run $(printf -- '-r ./%s ' $(ls test/*.test.js | grep -v shorthands)) -e '' && run test/shorthands.test.js`,
    tally: /^# pass .*/gm,
  },
  {
    name: "vue-sonner",
    language: "vue",
    prepare: `npm_source vue-sonner@2.0.9; rm -r lib volar.d.ts src/module.ts src/runtime src/plugin.umd.ts
      npm_dependencies vue@3.5.13 vue-tsc@2.2.10 typescript@5.8.3
      tsconfig src '"strict": true, "jsx": "preserve", "types": []'`,
    sources: /^src\/.*\.(ts|vue)$/,
    judge: tsc("vue-tsc"),
  },
  {
    name: "h11",
    language: "python",
    prepare: "pypi_source h11==0.14.0",
    sources: /^h11\/_.*\.py$/,
    fixed: /^ConnectionClosed$/,
    // That file waits for servers on sockets.
    ...pytest("h11 --ignore h11/tests/test_against_stdlib_http.py"),
  },
  {
    name: "sqlparse",
    language: "python",
    prepare: "pypi_source sqlparse==0.5.3",
    sources: /^sqlparse\/.*\.py$/,
    fixed: /^(Comparison|Identifier|IdentifierList|Parenthesis|Where)$/,
    ...pytest("tests"),
  },
  {
    name: "goldmark",
    language: "go",
    prepare: "go_source github.com/yuin/goldmark@v1.7.8",
    sources: /^[^_].*\.go$/,
    judge: GO,
  },
  { name: "mux", language: "go", prepare: "go_source github.com/gorilla/mux@v1.8.1", sources: /\.go$/, judge: GO },
  {
    name: "semver",
    language: "rust",
    prepare: `crate_source semver 1.0.23 serde@1.0.210 syn@2.0.90 quote@1.0.37 proc-macro2@1.0.92 unicode-ident@1.0.14
      rm -r benches; sed -i '/^..bench..$/,/^$/d' Cargo.toml # They need a nightly compiler.`,
    sources: /^src\/.*\.rs$/,
    judge: CARGO,
  },
  {
    name: "roxmltree",
    language: "rust",
    prepare: "crate_source roxmltree 0.20.0",
    sources: /^src\/.*\.rs$/,
    judge: CARGO,
  },
  {
    name: "commons-cli",
    language: "java",
    prepare: "maven_source commons-cli:commons-cli:1.5.0",
    sources: /^src\/main\/.*\.java$/,
    judge: JAVAC,
  },
  {
    name: "lua",
    language: "c",
    prepare: "debian_source lua5.1 5.1.5; rm -r etc",
    sources: /^src\/.*\.[ch]$/,
    ...gcc({ compiler: "gcc -DLUA_USE_POSIX", files: "src/*.c" }, PROTOTYPES),
  },
  {
    name: "cjson",
    language: "c",
    prepare: "debian_source cjson 1.7.15; rm -r tests fuzzing",
    sources: /^[^/]*\.[ch]$/,
    ...gcc({ compiler: "gcc", files: "*.c" }, PROTOTYPES),
  },
  {
    name: "tinyxml2",
    language: "cpp",
    prepare: "debian_source tinyxml2 9.0.0+dfsg; rm -r contrib",
    sources: /^tinyxml2\.(cpp|h)$/,
    // It never writes `override`, so a method that stops overriding still compiles, with one warning fewer.
    ...gcc({ compiler: "g++", files: "*.cpp" }, "-Wsuggest-override"),
    tally: /\[-Wsuggest-override\]/g,
  },
];
