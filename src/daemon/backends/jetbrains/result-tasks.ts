// Loaded by the thread that works on large results, which has no use for the rest of this folder.
import "./servers/incomplete.ts";
import "./steroid/wording.ts";
