/** Most clients show the model only this and the tool names. Keep it under 2,000 characters. */
export const INSTRUCTIONS = `rig answers questions about code from the user's IDEs, or from language servers when no IDE is open. It needs no setup.

Prefer rig to grep whenever the question is about a symbol rather than about text. It follows imports, aliases, overloads and types, skips comments and namesakes, and sees your latest edits on disk:
- find_definition, find_references, find_implementations, call_hierarchy, describe_symbol: pass symbol as "name" or "Container.name"; no columns needed.
- find_symbol searches names; outline lists a file's symbols.
- diagnostics gives compiler errors in seconds. Run it after editing; with no file it checks what git shows as changed.
- rename_symbol renames across files in one step and returns the diff. Also list_code_actions, apply_code_action, format_file.

To build, run tests, debug or inspect with the IDE: search_ide_tools (query "build", "run configuration", ...) gives exact schemas, and call_ide_tool calls any of them. rig launches the IDE if none is open; so does open_project.

Calls go to the project you were started in. In a git worktree or any other folder, pass project_name: its absolute path, or a name from list_projects.

An answer that starts with INCOMPLETE: may be partial. "Error [pending]" means the call goes on as a job, perhaps awaiting the user's approval: call wait_for_job and do not repeat it. After "Error [outcome_unknown]", check the effect before trying again.`;
