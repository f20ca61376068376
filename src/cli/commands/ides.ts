import type { Command } from "commander";

export function addIdeCommands(_program: Command): void {}
