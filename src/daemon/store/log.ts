import { type Logger, pino } from "pino";
import { daemonLogFile } from "../../common/home.ts";
import { RotatingFile } from "./rotating-file.ts";

const FILE_BYTES = 5 * 1024 * 1024;
const OLDER_FILES = 2;

/** The daemon's own log. It holds no tool arguments, results or header values. */
export function openLog(): Logger {
  const file = new RotatingFile(daemonLogFile(), FILE_BYTES, OLDER_FILES);
  return pino({ base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime }, file);
}
