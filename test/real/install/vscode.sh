#!/usr/bin/env bash
# A VS Code that needs no desktop, a browser for its window, and a display to see and drive that window on.
source "$(dirname "$0")/lib.sh"

from_conda code-server code-server=4.114.0
debian chromium xvfb openbox xdotool x11-utils x11-xserver-utils imagemagick tesseract-ocr fonts-dejavu-core
