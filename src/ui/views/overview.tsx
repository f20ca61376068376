import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../common/errors.ts";
import { visibleLine } from "../../common/visible.ts";
import { type DaemonState, post } from "../api.ts";
import { Badge, clock, Heading, Notice, shortPath, toolCount } from "../parts/basics.tsx";

interface ListProps {
  title: string;
  header: readonly string[];
  rows: readonly (readonly (string | number | VNode)[])[];
  /** Shown in place of no rows. */
  none: string;
}

function List({ title, header, rows, none }: ListProps): VNode {
  return (
    <section class="card list" aria-label={title}>
      <h2>
        {title} <span class="dim">{rows.length}</span>
      </h2>
      {rows.length === 0 ? (
        <p class="dim">{none}</p>
      ) : (
        <table>
          <thead>
            <tr>
              {header.map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                {row.map((cell, column) => (
                  <td key={column}>{typeof cell === "string" ? visibleLine(cell) : cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}

export function OverviewView({ daemon, userHome }: { daemon: DaemonState; userHome: string }): VNode {
  const [failure, setFailure] = useState("");
  const revoke = (id: string): unknown => post("revoke", { id }).catch((error) => setFailure(messageOf(error)));
  return (
    <div class="view">
      <Heading title="Overview">Who is connected, and what answers for each project.</Heading>
      {daemon.problems.map(({ message, mend }) => (
        <Notice key={message} tone="bad">
          <span>
            <strong>{visibleLine(message)}</strong> {visibleLine(mend)}
          </span>
        </Notice>
      ))}
      {failure && <Notice tone="bad">{visibleLine(failure)}</Notice>}
      <List
        title="Agents"
        none="No agent is connected."
        header={["Name", "Project", "Process", "Calls in flight"]}
        rows={daemon.agents.map(({ name, readOnly, project, cwd, pid, callsInFlight }) => [
          readOnly ? `${name} (read-only)` : name,
          project || shortPath(cwd, userHome),
          pid,
          callsInFlight,
        ])}
      />
      <List
        title="IDEs and other backends"
        none="No IDE or server is running."
        header={["Product", "Name", "Kind", "State", "Projects", "Tools"]}
        rows={daemon.backends.map((backend) => [
          backend.product,
          backend.name,
          backend.kind,
          <Badge key="state" word={backend.state} />,
          backend.kind === "headless" ? "any" : backend.projects,
          <a key="tools" href={`#tools/${encodeURIComponent(backend.name)}`}>
            {toolCount(backend)}
          </a>,
        ])}
      />
      <List
        title="Projects"
        none="No project is known yet. Open one in an IDE, or start an agent inside one."
        header={["Name", "Path", "Answered by"]}
        rows={daemon.projects.map(({ projectName, path, backends }) => [
          projectName,
          shortPath(path, userHome),
          [
            ...new Set(backends.map(({ product, state }) => (state === "ready" ? product : `${product} (${state})`))),
          ].join(", "),
        ])}
      />
      <List
        title="Allowances"
        none="None. The command rigctl allow lets calls run without review for a time."
        header={["Tool", "Project", "Agent", "Share", "Until", ""]}
        rows={daemon.allowances.map(({ id, scope, expiresAt }) => [
          scope?.tool ?? "",
          scope?.project || "any",
          scope?.agent || "any",
          scope?.share || "none",
          clock(expiresAt),
          <button key="revoke" type="button" class="danger small" onClick={() => revoke(id)}>
            Revoke
          </button>,
        ])}
      />
    </div>
  );
}
