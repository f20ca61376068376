#!/usr/bin/env bash
# Packages that ship large or minified files, such as people commit.
source "$(dirname "$0")/../test/real/install/lib.sh"

from_npm bench-bundles d3@7.9.2 katex@0.19.6 echarts@6.1.0 typescript@6.0.3
