import { statOf } from "../../common/disk.ts";
import { RigError } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { isInside, selfAndAncestors } from "../../common/paths.ts";
import { filesToLoad } from "../candidates.ts";
import { isAboutAllUses } from "../inquiry.ts";
import type { Answer, CallEdge, FileChange, Params, Place, Point, Question, Value } from "../provider.ts";
import { SourceText } from "../text.ts";
import { isForeign } from "../tree/ignores.ts";
import { eachPaced, filterPaced } from "../tree/pace.ts";
import type { Workspace } from "../workspace.ts";
import { type AskReply, type AskRequest, CODE_METHOD, type SyncReply } from "./protocol.ts";

/** The window, for one call. A request gives undefined if the window does not answer it. */
export interface EditorLink {
  readonly folders: readonly string[];
  request(method: string, params: JsonObject): Promise<JsonObject | undefined>;
}

/** Tells the extension what only the daemon knows of the project's files, and keeps its answers to the project. */
export class EditorProvider {
  private syncing: Promise<SyncReply | undefined> | undefined;

  constructor(
    private readonly link: EditorLink,
    private readonly workspace: Workspace,
  ) {}

  /** Only once it is asked, since another provider may answer first. */
  private get synced(): Promise<SyncReply | undefined> {
    this.syncing ??= lastChangeIn(this.workspace).then(
      (changedAt) => this.link.request(CODE_METHOD.sync, { changedAt }) as Promise<SyncReply | undefined>,
    );
    return this.syncing;
  }

  async unsavedTexts(): Promise<Record<string, string>> {
    return (await this.synced)?.unsaved ?? {};
  }

  async ask<Asked extends Question>(question: Asked, params: Params<Asked>): Promise<Answer<Value<Asked>> | undefined> {
    if (question === "diagnosticsWith") return undefined;
    const synced = await this.synced;
    if (!synced?.fresh) return undefined;
    const { unsaved } = synced;
    const { answer, refusal } = await this.put({
      question,
      params,
      related: await this.related(question, params, unsaved),
    });
    if (refusal) throw new RigError("unsupported", refusal.message, { next: refusal.next });
    if (!answer) return undefined;
    const value = (await this.checked(question, params, answer.value, unsaved)) as Value<Asked>;
    return { ...answer, value };
  }

  private async put(request: AskRequest): Promise<AskReply> {
    return (await this.link.request(CODE_METHOD.ask, request)) ?? {};
  }

  /** The files that the editor must have open for a question. */
  private async related(
    question: Question,
    params: Params<Question>,
    unsaved: Record<string, string>,
  ): Promise<string[]> {
    const { mentions, root } = this.workspace;
    if (question === "symbols") {
      const { query, exact } = params as Params<"symbols">;
      const typedInto = Object.keys(unsaved).filter((file) => isInside(file, root) && mentions.isSource(file));
      return [...new Set([...typedInto, ...(await (exact ? mentions.of(query) : mentions.containing(query)))])];
    }
    if (!isAboutAllUses(question, params)) return [];
    const { file, position } = params as Point;
    const text = file in unsaved ? new SourceText(unsaved[file] as string) : mentions.textOf(file);
    return (await filesToLoad(this.workspace, { file, position }, text)).files;
  }

  private checked(
    question: Question,
    params: Params<Question>,
    value: unknown,
    unsaved: Record<string, string>,
  ): unknown {
    switch (question) {
      case "symbols":
        return filterPaced(value as Place[], (place) => isInside(place.file, this.workspace.root) && this.isOwn(place));
      case "references":
      case "implementations":
        return filterPaced(value as Place[], this.isOwn);
      case "calls":
        if ((params as Params<"calls">).direction === "outgoing") return value;
        return filterPaced(value as CallEdge[], ({ symbol }) => this.isOwn(symbol));
      case "rename":
      case "format":
      case "codeActionChanges": {
        // Their ranges are the buffer's, so not even a dry run on the file would be right.
        const dirty = (value as FileChange[]).find(({ file }) => file in unsaved);
        if (!dirty) return value;
        const message = `The edit touches ${this.workspace.label(dirty.file)}, which has unsaved changes.`;
        throw new RigError("unsaved_changes", message, { next: "Ask the user to save or discard them first." });
      }
      default:
        return value;
    }
  }

  /** Not in a library, a nested worktree or a deleted file. Another folder of the workspace may well use a symbol. */
  private readonly isOwn = ({ file }: Place): boolean => {
    const leftOut = this.workspace.tree.leftOutAround(file);
    const isInWindow = this.link.folders.some((folder) => isInside(file, folder));
    return isInWindow && !(leftOut && isForeign(leftOut)) && statOf(file) !== undefined;
  };
}

const changeTimes = new WeakMap<Workspace, { at: Promise<number> }>();

/** In epoch milliseconds. Only the first call for a workspace looks at all of its files. */
function lastChangeIn(workspace: Workspace): Promise<number> {
  const known = changeTimes.get(workspace);
  if (known) return known.at;
  const { tree, root } = workspace;
  const latestOf = async (files: readonly string[], earlier: number): Promise<number> => {
    const seen = new Set<string>();
    let at = earlier;
    await eachPaced(files, (file) => {
      // A file that was deleted, or moved with its folder, shows only in a folder's time.
      for (const path of selfAndAncestors(file)) {
        if (seen.has(path) || !isInside(path, root)) return;
        seen.add(path);
        at = Math.max(at, statOf(path)?.ctimeMs ?? 0);
      }
    });
    return at;
  };
  const latest = { at: latestOf(tree.files, 0) };
  tree.changed.on((changes) => {
    latest.at = latest.at.then((earlier) =>
      latestOf(
        changes.map(({ path }) => path),
        earlier,
      ),
    );
  });
  changeTimes.set(workspace, latest);
  return latest.at;
}
