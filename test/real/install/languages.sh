#!/usr/bin/env bash
# The language servers of the code tools' tests, and the peer that their benchmark compares with.
source "$(dirname "$0")/lib.sh"

from_npm pyright pyright@1.1.414
from_npm basedpyright basedpyright@1.40.1
from_conda go gopls=0.20.0 go-nocgo=1.26.3
from_conda jdtls jdtls=1.57.0
debian clangd-16 g++ python3 rust-web-analyzer rust-web-src cargo-web rustfmt-web maven

# What Debian's Maven fetches to compile a project. Its plugins are older than those that jdtls asks for.
maven_repository() {
  mkdir -p "$TOOLS/maven/src/main/java"
  echo "class A {}" >"$TOOLS/maven/src/main/java/A.java"
  echo "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
    <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
    <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>$1</version></dependency></dependencies>
  </project>" >"$TOOLS/maven/pom.xml"
  mvn --quiet --batch-mode --file "$TOOLS/maven/pom.xml" -Dmaven.repo.local="$TOOLS/maven/repository" compile
}
once maven maven_repository 4.13.2

from_npm cclsp cclsp@0.7.0
from_npm typescript-language-server typescript-language-server@5.3.0 typescript@6.0.3
from_npm bench-sources zod@4.6.7
