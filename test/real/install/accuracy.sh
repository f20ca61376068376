#!/usr/bin/env bash
# What `npm run accuracy` prepares and judges its projects with, and the projects of its test.
source "$(dirname "$0")/lib.sh"

bash "$(dirname "$0")/languages.sh"
debian python3-venv default-jdk-headless maven unzip xz-utils
cd "$(dirname "$0")/../../.."
npx tsx accuracy/main.ts --install --only immer mux h11
