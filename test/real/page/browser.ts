import { chromium } from "playwright-core";
import which from "which";

/** Chromium from PATH, in the sandbox's home, with its own background traffic off. */
export function launchChromium(box, env = {}) {
  return chromium.launch({
    executablePath: which.sync("chromium"),
    env: { ...box.env, ...env },
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
}
