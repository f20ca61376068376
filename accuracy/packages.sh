# What the projects' `prepare` scripts are written with. Each runs in the project's folder, and may fill $STORE.
set -euo pipefail

# npm_source PACKAGE@VERSION: without its builds, as in a fresh clone.
npm_source() {
  tar -xzf "$STORE/$(npm pack --silent --pack-destination "$STORE" "$1")" --strip-components=1
  rm -rf dist
}

# npm_dependencies PACKAGE@VERSION...: only these, not the package's linters and bundlers. The date pins theirs.
npm_dependencies() {
  npm install --silent --no-audit --no-fund --ignore-scripts --before 2026-06-01 --prefix "$STORE/npm" "$@"
  mv "$STORE/npm/node_modules" .
}

# tsconfig FOLDER OPTIONS: for a package that is published without its own.
tsconfig() {
  cat >tsconfig.json <<JSON
{
  "compilerOptions": {
    "target": "es2022", "module": "esnext", "moduleResolution": "bundler", "noEmit": true, "skipLibCheck": true,
    $2
  },
  "include": ["$1"]
}
JSON
}

# pypi_source PACKAGE==VERSION: its sdist, and a .venv with pytest.
pypi_source() {
  python3 -m venv .venv
  .venv/bin/pip install --quiet pytest==8.3.4 iniconfig==2.0.0 packaging==24.2 pluggy==1.5.0
  .venv/bin/pip download --quiet --no-deps --no-binary "${1%==*}" --dest "$STORE" "$1"
  tar -xzf "$STORE"/*.tar.gz --strip-components=1
  .venv/bin/pip uninstall --quiet --yes pip setuptools
}

# go_source MODULE@VERSION: a module without dependencies.
go_source() {
  GOMODCACHE="$STORE/modules" GOFLAGS=-modcacherw go mod download "$1"
  cp -r "$STORE/modules/$1/." .
  chmod -R u+w .
  # The judge starts from $STORE/scratch, and so need not compile the standard library in each run.
  GOCACHE="$STORE/../go-cache" go list -export -test ./... >/dev/null
  cp -r "$STORE/../go-cache" "$STORE/scratch"
}

# crate_source CRATE VERSION DEPENDENCY@VERSION...
crate_source() {
  cargo new --quiet --vcs none "$STORE/user"
  (cd "$STORE/user" && cargo add --quiet "$1@=$2" && cargo vendor --quiet "$STORE/source" >/dev/null)
  cp -r "$STORE/source/$1/." .
  for pin in "${@:3}"; do cargo update --quiet "${pin%@*}" --precise "${pin#*@}"; done
  mkdir .cargo
  cargo vendor "$STORE/vendor" >"$STORE/config.toml"
  mv "$STORE/config.toml" .cargo/
}

# maven_copy FOLDER COORDINATES
maven_copy() {
  (cd "$STORE" && mvn --quiet --batch-mode org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy -Dartifact="$2" -DoutputDirectory="$1")
}

# maven_source GROUP:ARTIFACT:VERSION: its sources and tests, with JUnit 4, as an Eclipse project.
maven_source() {
  maven_copy "$STORE" "$1:jar:sources"
  maven_copy "$STORE" "$1:jar:test-sources"
  maven_copy "$PWD/lib" junit:junit:4.13.2
  maven_copy "$PWD/lib" org.hamcrest:hamcrest-core:1.3
  mkdir -p src/main/java src/test/java
  unzip -q "$STORE"/*[0-9]-sources.jar '*.java' -d src/main/java
  unzip -q "$STORE"/*-test-sources.jar '*.java' -d src/test/java
  cat >.project <<XML
<projectDescription>
  <name>$(basename "$PWD")</name>
  <buildSpec><buildCommand><name>org.eclipse.jdt.core.javabuilder</name></buildCommand></buildSpec>
  <natures><nature>org.eclipse.jdt.core.javanature</nature></natures>
</projectDescription>
XML
  cat >.classpath <<XML
<classpath>
  <classpathentry kind="src" path="src/main/java"/>
  <classpathentry kind="src" path="src/test/java"/>
  <classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/>
  $(printf '<classpathentry kind="lib" path="%s"/>' lib/*.jar)
  <classpathentry kind="output" path="target"/>
</classpath>
XML
}

# debian_source PACKAGE VERSION: the upstream archive, through lists of its own so that the system's stay as they are.
debian_source() {
  local apt="$STORE/../apt"
  local options=(-qq -o "Dir::Etc::SourceList=/dev/null" -o "Dir::Etc::SourceParts=$apt" -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt")
  mkdir -p "$apt/lists/partial"
  sed 's/^Types:.*/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >"$apt/debian.sources"
  apt-get "${options[@]}" update
  (cd "$STORE" && apt-get "${options[@]}" source --download-only "$1")
  tar -xf "$STORE/$1_$2".orig.tar.?z --strip-components=1
}
